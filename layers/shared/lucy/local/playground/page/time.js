// Times, all in the viewer's own zone.

import { el } from "./dom.js";

const DAY_MILLISECONDS = 86_400_000;
const UNITS = { day: 86_400, hour: 3_600, minute: 60, second: 1 };

const styled = (options) => (date) => date.toLocaleString([], options);
const relative = (number, unit) => new Intl.RelativeTimeFormat([], { numeric: "auto" }).format(number, unit);
const dayOf = (date) => Date.UTC(date.getFullYear(), date.getMonth(), date.getDate());
const daysAhead = (date) => (dayOf(date) - dayOf(new Date())) / DAY_MILLISECONDS;
const pretty = (otherwise) => (date) =>
  Math.abs(daysAhead(date)) <= 1 ? relative(daysAhead(date), "day") : otherwise(date);

function ago(date) {
  const seconds = (date - Date.now()) / 1000;
  const [unit, size] = Object.entries(UNITS).find(([, each]) => Math.abs(seconds) >= each) ?? ["second", 1];
  return relative(Math.trunc(seconds / size), unit);
}

const [long, medium, full] = ["long", "medium", "full"].map((dateStyle) => styled({ dateStyle }));
const TOKENS = new Map(
  Object.entries({
    date_num: (date) => new Date(dayOf(date)).toISOString().slice(0, 10),
    date_slash: styled({ day: "2-digit", month: "2-digit", year: "numeric" }),
    date: long,
    date_short: medium,
    date_long: full,
    date_long_full: long,
    date_pretty: pretty(long),
    date_short_pretty: pretty(medium),
    date_long_pretty: pretty(full),
    day_divider_pretty: pretty(full),
    time: styled({ timeStyle: "short" }),
    time_secs: styled({ timeStyle: "medium" }),
    ago,
  }),
);

/** The format of a `<!date…>`, filled in. Null if it has a token that Slack does not know. */
export function dated(seconds, format) {
  const token = /\{(\w+)\}/g;
  if ([...format.matchAll(token)].some(([, name]) => !TOKENS.has(name))) return null;
  return format.replace(token, (_, name) => TOKENS.get(name)(new Date(seconds * 1000)));
}

/** When a message was written, with the day unless that is today. */
export function stamp(ts) {
  const format = daysAhead(new Date(ts * 1000)) ? "{date_short_pretty}, {time}" : "{time}";
  return Object.assign(el("time", "", dated(ts, format)), { title: dated(ts, "{date_long}, {time_secs}") });
}
