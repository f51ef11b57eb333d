// The search bar: colours the query, marks an error where it is, and completes fields and values.

import { call } from "./api.js";

const SYNTAX =
  /("(?:\\.|[^"\\])*"?)|((?<=^|[\s(-])[a-z][\w.]*:)(?:"(?:\\.|[^"\\])*"?|[^\s()"])*|\b(AND|OR|NOT)\b/dgi;
const TYPING_PAUSE_MS = 60;

const form = document.getElementById("search");
export const input = form.elements.q;
const mirror = form.querySelector(".search-mirror");
const list = form.querySelector("[role=listbox]");
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
let fault, typing;

/** The input's own text is transparent; a coloured copy lies under it. */
function paint() {
  const styles = Array(input.value.length + 1).fill("");
  for (const match of input.value.matchAll(SYNTAX)) {
    if (match[2]) styles.fill("term", ...match.indices[0]).fill("term name", ...match.indices[2]);
    if (["AND", "OR", "NOT"].includes(match[3])) styles.fill("operator", ...match.indices[3]);
  }
  if (fault) styles.fill("fault", ...fault);
  const spans = [];
  `${input.value} `.split("").forEach((character, at) => {
    if (styles[at] !== styles[at - 1]) spans.push(element("span", { className: styles[at] }));
    spans.at(-1).textContent += character;
  });
  mirror.replaceChildren(...spans);
  mirror.scrollLeft = input.scrollLeft;
}

/** `place` is an error's position and length. They count code points, as the server does. */
export function showQuery(query, place) {
  input.value = query;
  const [position, length] = place?.split(" ").map(Number) ?? [];
  fault = place && [position, position + length].map((at) => [...query].slice(0, at).join("").length);
  input.ariaInvalid = String(Boolean(fault));
  close();
  paint();
}

function choose(option) {
  list.querySelector("[aria-selected=true]")?.setAttribute("aria-selected", "false");
  option?.setAttribute("aria-selected", "true");
  option?.scrollIntoView({ block: "nearest" });
  input.setAttribute("aria-activedescendant", option?.id ?? "");
}

function offer(options) {
  list.replaceChildren(...options);
  list.hidden = !options.length;
  input.ariaExpanded = String(!list.hidden);
  choose(null);
}

function close() {
  clearTimeout(typing);
  typing = undefined;
  offer([]);
}

function suggest() {
  clearTimeout(typing);
  const mine = (typing = setTimeout(async () => {
    const before = input.value.slice(0, input.selectionStart);
    const address = `/activity/completions?${new URLSearchParams({ before })}`;
    const completions = await call("GET", address).catch(() => []);
    if (typing !== mine) return;
    offer(
      completions.map(({ label, hint, text }, index) => {
        const option = element("li", { id: `completion-${index}`, role: "option" });
        option.append(element("span", { textContent: label }), element("small", { textContent: hint }));
        Object.assign(option.dataset, { text, replaces: before.length });
        return option;
      }),
    );
  }, TYPING_PAUSE_MS));
}

function accept({ dataset }) {
  input.setRangeText(dataset.text, 0, Number(dataset.replaces), "end");
  input.dispatchEvent(new Event("input", { bubbles: true }));
  offer([]);
}

input.addEventListener("input", () => {
  fault = undefined;
  choose(null);
  paint();
  suggest();
});
input.addEventListener("click", suggest);
input.addEventListener("blur", close);
input.addEventListener("scroll", () => (mirror.scrollLeft = input.scrollLeft));
form.addEventListener("submit", close);

input.addEventListener("keydown", (event) => {
  const chosen = list.querySelector("[aria-selected=true]");
  if (event.isComposing) return;
  if (event.key === "ArrowDown" && list.hidden) suggest();
  else if (event.key === "ArrowDown") choose(chosen?.nextElementSibling ?? list.firstElementChild);
  else if (event.key === "ArrowUp") choose(chosen?.previousElementSibling ?? list.lastElementChild);
  else if (["Enter", "Tab"].includes(event.key) && chosen) accept(chosen);
  else if (event.key === "Escape" && list.hidden) input.blur();
  else if (event.key === "Escape") close();
  else return;
  event.preventDefault();
});

list.addEventListener("mousedown", (event) => {
  event.preventDefault();
  const option = event.target.closest("[role=option]");
  if (option) accept(option);
});

form.classList.add("painted");
