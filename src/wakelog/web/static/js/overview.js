// Where counting would hold up the list, the total and the chart follow in a request of their own.

import { fetchPage, morph } from "./regions.js";

const REST_FACTOR = 10;

const overview = () => document.getElementById("overview");
let counting = null;
let outdated = false;

async function count({ signal }) {
  do {
    outdated = false;
    const started = performance.now();
    const url = new URL(location);
    url.searchParams.set("count", "");
    const page = await fetchPage(url, signal).catch(() => null);
    if (signal.aborted) return;
    const counted = page?.getElementById("overview");
    if (counted) morph(overview(), counted);
    else if (page)
      document.getElementById("total").textContent = "Too many events to count. Choose a shorter time.";
    // The costlier the count, the longer the server is left in peace.
    await new Promise((resume) => setTimeout(resume, (performance.now() - started) * REST_FACTOR));
    if (signal.aborted) return;
  } while (outdated);
  counting = null;
}

/** For the same query, after new events. */
export function countAgain() {
  if (!overview()?.matches("[data-pending]")) return;
  outdated = true;
  if (!counting) count((counting = new AbortController()));
}

/** For another query. */
export function countAnew() {
  counting?.abort();
  counting = null;
  countAgain();
}

/** Copies the last count into a page that has none yet, so that it stays in view. */
export function keepOverview(page) {
  const pending = page.querySelector("#overview[data-pending]");
  if (!pending) return;
  pending.replaceChildren(...overview().cloneNode(true).children);
  pending.hidden = overview().hidden;
}
