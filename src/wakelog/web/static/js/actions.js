// Forms, buttons and links that work from their data attributes; docs/dashboard-internals.md lists them.

import { call, send } from "./api.js";
import { bodyOf } from "./fields.js";
import { confirmed, toast } from "./overlays.js";
import { refresh, settle } from "./regions.js";

const TYPING_PAUSE_MS = 120;

const fill = (text, values, escape = String) =>
  text.replace(/\{(\w+)\}/g, (whole, name) => (name in values ? escape(values[name]) : whole));

function countDown(control, seconds) {
  if (seconds <= 0) return delete control.dataset.wait;
  control.dataset.wait = seconds;
  setTimeout(countDown, 1000, control, seconds - 1);
}

function complain(source, control, problem) {
  if (problem.retryAfter) countDown(control, problem.retryAfter);
  if (!source.matches("form:not([data-autosave])")) return toast(problem.message, "bad");
  const place = source.querySelector(".form-error") ?? source.appendChild(document.createElement("p"));
  Object.assign(place, { className: "form-error", role: "alert", textContent: problem.message });
  place.dataset.keep = "";
}

/** Shows a one-time secret in a copy of its dialog, so that closing it leaves no trace in the page. */
function reveal(template, reply) {
  const dialog = document.body.appendChild(template.cloneNode(true));
  dialog.removeAttribute("id");
  const texts = document.createTreeWalker(dialog, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) texts.currentNode.data = fill(texts.currentNode.data, reply);
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.remove())));
}

async function conclude(source, options, reply) {
  source.closest("dialog")?.close();
  source.dispatchEvent(new CustomEvent("done", { bubbles: true, detail: reply }));
  if (options.toast) toast(fill(options.toast, reply));
  const seen = options.reveal && reveal(document.getElementById(options.reveal), reply);
  if (options.then) {
    await seen;
    return location.assign(fill(options.then, reply, encodeURIComponent));
  }
  if (source.matches("form")) settle(source);
  if ("reset" in options) source.reset();
  await refresh();
}

async function whileBusy(source, control, work) {
  if (control.ariaBusy || control.dataset.wait) return;
  control.ariaBusy = "true";
  source.querySelector(".form-error")?.replaceChildren();
  try {
    await work();
  } catch (problem) {
    complain(source, control, problem);
    if (source.matches("[data-autosave]")) source.reset();
  } finally {
    control.ariaBusy = null;
  }
}

async function act(source, control) {
  const options = { ...source.dataset, ...control.dataset };
  const dangerous = control.matches(".danger");
  if (options.confirm && !(await confirmed(options.confirm, control.textContent.trim(), dangerous))) return;
  await whileBusy(source, control, async () => {
    const [method, url] = options.api.split(/ (.*)/);
    const fixed = options.body && JSON.parse(options.body);
    const body = source.matches("form") ? bodyOf(source, control, fixed ?? {}) : fixed;
    await conclude(source, options, await call(method, url, body));
  });
}

/** The file is saved only once all of it has arrived, so a broken download cannot pass for a whole one. */
async function download(link) {
  const response = await send("GET", link.href);
  const file = await response.blob().catch(() => {
    throw new Error("The download broke off, so nothing was saved. Try again.");
  });
  const [, name] = response.headers.get("Content-Disposition")?.match(/filename="?([^";]+)/) ?? [];
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: name ?? "" }).click();
  setTimeout(URL.revokeObjectURL, 60_000, href);
}

function filter(form) {
  const filled = [...new FormData(form)].filter(([, value]) => value !== "");
  history.replaceState(null, "", `?${new URLSearchParams(filled)}`);
  refresh();
}

addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.matches("[data-api], [data-filter]")) return;
  event.preventDefault();
  if (form.matches("[data-filter]")) filter(form);
  else act(form, event.submitter ?? form.querySelector("button:not([type=button])") ?? form);
});

addEventListener("click", (event) => {
  const button = event.target.closest("button[data-api][type=button]");
  if (button) act(button, button);
  const link = event.target.closest("a[data-download]");
  if (!link) return;
  event.preventDefault();
  whileBusy(link, link.closest(".menu")?.querySelector("summary") ?? link, () => download(link));
});

addEventListener("change", ({ target }) => target.closest("form[data-autosave]")?.requestSubmit());

let typing;
addEventListener("input", ({ target }) => {
  const form = target.closest("form[data-filter]");
  if (!form) return;
  clearTimeout(typing);
  typing = setTimeout(filter, TYPING_PAUSE_MS, form);
});

for (const control of document.querySelectorAll("[data-wait]"))
  countDown(control, Number(control.dataset.wait));
