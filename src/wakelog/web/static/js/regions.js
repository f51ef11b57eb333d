// Brings parts of the page up to date in place. Focus, typed text and whatever is open stay as they are.

import { Idiomorph } from "../vendor/idiomorph/idiomorph.min.js";
import { signInAgain } from "./api.js";
import { localise } from "./times.js";

const edited = new WeakSet();
addEventListener("input", ({ target }) => edited.add(target));

/** Lets the next refresh overwrite a form's fields. */
export function settle(form) {
  for (const field of form.elements) edited.delete(field);
}

const callbacks = {
  beforeNodeMorphed: (node) => !(edited.has(node) || node.matches?.("dialog[open], [data-keep]")),
  beforeAttributeUpdated: (name) => !["open", "data-wait", "aria-busy"].includes(name),
};

export async function fetchPage(url, signal) {
  const response = await fetch(url, { signal, headers: { Accept: "text/html" } });
  if (response.status === 401 || new URL(response.url).pathname === "/sign-in") signInAgain();
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  localise(page);
  return page;
}

export function morph(region, fresh) {
  Idiomorph.morph(region, fresh, { callbacks });
  region.dispatchEvent(new CustomEvent("refreshed", { bubbles: true }));
}

let requests = 0;
const shown = new WeakMap();

/** Re-fetches regions, each from its `data-src` or else the page's own address, and finds them there by id. */
export async function refresh(regions = [document.querySelector("main")]) {
  const request = ++requests;
  const source = (region) => region.dataset.src ?? location.href;
  const updates = [...Map.groupBy(regions, source)].map(async ([url, group]) => {
    const page = await fetchPage(url);
    for (const region of group) {
      const fresh = page.getElementById(region.id);
      const overtaken = shown.get(region) > request || source(region) !== url;
      if (!fresh || overtaken) continue;
      shown.set(region, request);
      morph(region, fresh);
    }
  });
  await Promise.all(updates);
}
