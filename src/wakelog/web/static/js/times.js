// Shows each <time data-style> in the viewer's zone, and tells the server which zone that is.

const format = (options) => new Intl.DateTimeFormat(undefined, options).format;
const DAY = { month: "short", day: "numeric" };
const MINUTE = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" };
const SECOND = { ...MINUTE, second: "2-digit" };
const minuteThisYear = format({ ...DAY, ...MINUTE });
const minuteAnyYear = format({ year: "numeric", ...DAY, ...MINUTE });
const distance = new Intl.RelativeTimeFormat("en", { style: "narrow" });
const UNITS = Object.entries({ day: 86400, hour: 3600, minute: 60 });

function relative(moment) {
  const seconds = (moment - Date.now()) / 1000;
  const [unit, size] = UNITS.find(([, size]) => Math.abs(seconds) >= size) ?? [];
  if (unit) return distance.format(Math.round(seconds / size), unit);
  return seconds > 5 ? "in under a minute" : "just now";
}

const STYLES = {
  relative,
  date: format({ year: "numeric", ...DAY }),
  time: format(MINUTE),
  seconds: format(SECOND),
  datetime: (moment) =>
    (moment.getFullYear() === new Date().getFullYear() ? minuteThisYear : minuteAnyYear)(moment),
  full: format({ year: "numeric", ...DAY, ...SECOND, fractionalSecondDigits: 3, timeZoneName: "short" }),
};

export function localise(root, selector = "time[data-style]") {
  for (const time of root.querySelectorAll(selector)) {
    time.textContent = STYLES[time.dataset.style](new Date(time.dateTime));
  }
}

/** Returns whether the server drew this page for another zone. */
export function shareZone() {
  const shared = () => document.cookie.match(/(?:^|; )tz=([^;]*)/)?.[1] ?? "UTC";
  const before = shared();
  document.cookie = `tz=${Intl.DateTimeFormat().resolvedOptions().timeZone}; path=/; max-age=31536000; samesite=lax`;
  return shared() !== before;
}

setInterval(() => localise(document, "time[data-style=relative]"), 15_000);
