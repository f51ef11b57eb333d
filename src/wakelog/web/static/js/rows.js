// Event rows: opening one in place, and moving between them with the keyboard.

import { fetchPage } from "./regions.js";

async function load(row) {
  const place = row.querySelector(".event-more");
  if (place.querySelector(".event-detail")) return;
  const page = await fetchPage(row.dataset.href).catch(() => null);
  const detail = page?.querySelector(".event-detail");
  const problem = page?.querySelector(".empty p")?.textContent;
  place.replaceChildren(detail ?? problem ?? "Wakelog cannot be reached. Close this row and open it again.");
}

function step(by) {
  const rows = [...document.querySelectorAll(".event > summary")];
  const at = rows.indexOf(document.activeElement.closest(".event")?.firstElementChild);
  rows[at < 0 ? 0 : at + by]?.focus();
}

function leave() {
  const open = document.querySelector(".event[open]");
  if (!open) return document.activeElement.closest(".event > summary")?.blur();
  open.open = false;
  open.firstElementChild.focus();
}

export const shortcuts = { j: () => step(1), k: () => step(-1), Escape: leave };

addEventListener("toggle", ({ target }) => target.matches(".event[open]") && load(target), true);

addEventListener(
  "keydown",
  (event) => {
    const modified = event.ctrlKey || event.metaKey || event.altKey;
    const occupied =
      event.target.closest("input, textarea, select") || document.querySelector("dialog[open], .menu[open]");
    if (modified || occupied || !Object.hasOwn(shortcuts, event.key)) return;
    event.preventDefault();
    shortcuts[event.key]();
  },
  true,
);
