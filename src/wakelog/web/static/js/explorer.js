// Keeps the address, the search bar and the results in step, and lets new events in when nobody is reading.

import { call } from "./api.js";
import { watch } from "./live.js";
import { countAgain, countAnew, keepOverview } from "./overview.js";
import { toast } from "./overlays.js";
import { fetchPage, morph } from "./regions.js";
import { shortcuts } from "./rows.js";
import { input, showQuery } from "./search-bar.js";
import { onZoom } from "./zoom.js";

const SCROLLED_PX = 80;
const SLOW_MS = 400;
const YEAR_SECONDS = 31_536_000;

const byId = (id) => document.getElementById(id);
const explorer = byId("explorer");
const state = () => byId("results").dataset;
let navigation = null;
let visits = 0;
let held = false;
let missed = false;

/** The page's address with some parameters changed; null takes one out. */
function address(changes) {
  const url = new URL(location);
  for (const [name, value] of Object.entries(changes)) {
    if (value === null) url.searchParams.delete(name);
    else url.searchParams.set(name, value);
  }
  url.search = url.search.replaceAll("%3A", ":").replaceAll("%2C", ",");
  return url;
}

function isPaused() {
  const reading = explorer.querySelector(".event[open], .event > summary:focus-visible");
  return held || Boolean(reading) || scrollY > SCROLLED_PX || new URL(location).searchParams.has("cursor");
}

function showPace() {
  byId("pace")?.setAttribute("aria-pressed", isPaused());
}

function showArrivals(text) {
  byId("arrivals").hidden = !text;
  byId("arrivals").lastElementChild.textContent = text;
}

/** Anything else on the page that depends on the query is marked `data-with-results`. */
function showResults(page) {
  for (const region of document.querySelectorAll("[data-with-results]"))
    morph(region, page.getElementById(region.id));
  showArrivals("");
}

function showNewer(page) {
  keepOverview(page);
  showResults(page);
  countAgain();
}

function arrive() {
  showQuery(state().query, state().fault);
  history.replaceState(null, "", address({ q: state().query, add: null }));
  const wanted = new URL(location).searchParams.get("open");
  for (const row of explorer.querySelectorAll(".event")) row.open = row.dataset.id === wanted;
  explorer.querySelector(".event[open]")?.scrollIntoView({ block: "center" });
  showPace();
  countAnew();
}

function remember() {
  const { memory, filters, fault } = state();
  if (!memory || fault) return;
  const value = encodeURIComponent(`q=${filters}`);
  document.cookie = `${memory}=${value}; path=${location.pathname}; max-age=${YEAR_SECONDS}; samesite=lax`;
}

async function visit(url, { push = true, typed } = {}) {
  navigation?.abort();
  const mine = (navigation = new AbortController());
  visits++;
  const slow = setTimeout(() => (explorer.ariaBusy = "true"), SLOW_MS);
  try {
    const page = await fetchPage(url, mine.signal);
    if (!page.getElementById("results")) return toast(page.querySelector(".empty p").textContent, "bad");
    if (push) history.pushState(null, "", url);
    showResults(page);
    scrollTo(0, 0);
    const draft = input.value;
    arrive();
    if (typed !== undefined && draft !== typed) showQuery(draft);
    byId("announcement").textContent = byId("total")?.textContent ?? "";
    if (push) remember();
  } catch {
    if (!mine.signal.aborted) toast("Wakelog cannot be reached. Check your connection and try again.", "bad");
  } finally {
    clearTimeout(slow);
    if (navigation === mine) {
      navigation = explorer.ariaBusy = null;
      if (missed) catchUp().catch(() => {});
    }
  }
}

const search = (changes, options) => visit(address({ cursor: null, open: null, ...changes }), options);

/** The results hold the log position that they were read at, so nothing slips between two looks. */
async function catchUp() {
  missed = Boolean(navigation);
  if (missed || state().fault) return;
  const asOf = visits;
  const parameters = new URLSearchParams({ q: state().scopedQuery, after: state().position });
  const arrivals = () => call("GET", `/activity/arrivals?${parameters}`);
  // Reading the archive again is worth it only when something matches.
  if (!isPaused() && (!byId("archive-notice") || (await arrivals()).count)) {
    const page = await fetchPage(location.href);
    if (asOf !== visits) return catchUp();
    if (!isPaused() && page.getElementById("results")) return showNewer(page);
  }
  const { count, more } = await arrivals();
  if (asOf === visits) showArrivals(count ? `${count}${more ? "+" : ""} new` : "");
}

function resume() {
  held = false;
  document.activeElement.blur();
  search({}, { push: new URL(location).searchParams.has("cursor") });
}

function reconsider() {
  showPace();
  if (!isPaused() && !byId("arrivals").hidden) catchUp().catch(() => {});
}

explorer.addEventListener("submit", (event) => {
  if (event.target !== input.form) return;
  event.preventDefault();
  search({ q: input.value }, { typed: input.value });
});

explorer.addEventListener("click", (event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  const link = event.target.closest("[data-term], a[href^='?']");
  if (link) event.preventDefault();
  if (link?.dataset.term) search({ add: (event.altKey ? "-" : "") + link.dataset.term });
  else if (link) search(Object.fromEntries(new URLSearchParams(link.search)));
  else if (event.target.closest("#arrivals")) resume();
  else if (event.target.closest("#pace[aria-pressed=true]")) resume();
  else if (event.target.closest("#pace")) {
    held = true;
    showPace();
  }
});

explorer.addEventListener(
  "toggle",
  ({ target }) => {
    if (!target.matches(".event")) return;
    history.replaceState(
      null,
      "",
      address({ open: explorer.querySelector(".event[open]")?.dataset.id ?? null }),
    );
    reconsider();
  },
  true,
);
explorer.addEventListener("focusin", showPace);
explorer.addEventListener("focusout", () => setTimeout(reconsider));
explorer.addEventListener("refreshed", showPace);
addEventListener("scrollend", reconsider);
addEventListener("popstate", () => visit(location.href, { push: false }));

shortcuts["/"] = () => {
  input.focus();
  input.setSelectionRange(input.value.length, input.value.length);
};
const closeRow = shortcuts.Escape;
shortcuts.Escape = () =>
  byId("pace") && isPaused() && !explorer.querySelector(".event[open]") ? resume() : closeRow();
shortcuts["?"] = () => byId("search-help").showModal();
onZoom((range) => search({ add: range }));
arrive();
if (byId("pace")) watch(() => ["events"], catchUp);
