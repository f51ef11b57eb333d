// The tab's one stream. It names the topics that changed, and whatever shows them fetches itself again.

import { fetchPage, refresh } from "./regions.js";

const RECONNECT_MS = 1000;
const CALM_MS = 1000;
const watchers = [];
let stream, reconnection;

/** Calls `update(topics)` after changes, one call at a time. A long run of changes is followed at a calmer pace. */
export function watch(topics, update) {
  const changed = new Set();
  let running = false;
  async function catchUp() {
    running = true;
    for (let round = 0; changed.size; round++) {
      const batch = [...changed];
      changed.clear();
      const started = performance.now();
      await update(batch).catch(() => stream && lose());
      const rest = Math.min(CALM_MS, (performance.now() - started) * Math.min(round, 4));
      await new Promise((resume) => setTimeout(resume, rest));
    }
    running = false;
  }
  watchers.push((topic) => {
    for (const wanted of topics()) if (topic === undefined || topic === wanted) changed.add(wanted);
    if (!running) catchUp();
  });
  connect();
}

function show(state) {
  document.documentElement.dataset.connection = state;
  document.getElementById("offline").hidden = state !== "lost";
}

function disconnect() {
  clearTimeout(reconnection);
  stream?.close();
  stream = undefined;
}

function lose() {
  disconnect();
  show("lost");
  reconnection = setTimeout(connect, RECONNECT_MS);
}

function connect() {
  if (stream || document.hidden) return;
  stream = new EventSource("/api/v1/changes");
  stream.onmessage = ({ data }) => watchers.forEach((notify) => notify(data));
  stream.onopen = () => {
    show("open");
    // Anything may have changed while nobody was listening.
    watchers.forEach((notify) => notify());
  };
  stream.onerror = ({ target }) => {
    // A refusal may mean that the session has ended; fetching a page finds out.
    if (target.readyState === EventSource.CLOSED) fetchPage(location.href).catch(() => {});
    lose();
  };
}

// A browser allows six connections to a host, so a hidden tab gives its own back.
const follow = () => (document.hidden ? disconnect() : watchers.length && connect());
document.addEventListener("visibilitychange", follow);
addEventListener("pageshow", follow);
addEventListener("pagehide", disconnect);
addEventListener("offline", () => stream && lose());

const regions = () => [...document.querySelectorAll("[data-live]")];
const topicsOf = (region) => region.dataset.live.split(" ");

if (regions().length) {
  watch(
    () => regions().flatMap(topicsOf),
    (changed) =>
      refresh(regions().filter((region) => topicsOf(region).some((topic) => changed.includes(topic)))),
  );
}
