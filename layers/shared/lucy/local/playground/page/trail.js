// The panel beside a reply: the way its message took.

import { el } from "./dom.js";
import { get } from "./server.js";

const MOST_ATTEMPTS = 20;
const panels = new Map();

export function trailOf(subject) {
  if (!panels.has(subject.ts)) {
    panels.set(subject.ts, el("aside", "trail"));
    fill(subject, 1);
  }
  return panels.get(subject.ts);
}

async function fill(subject, attempt) {
  const panel = panels.get(subject.ts);
  try {
    const trail = await get("trail", subject);
    panel.replaceChildren(el("dl", "", trail.steps.map(step), times(trail.seconds)));
    // A reply is posted just before its task is closed in the log.
    if (!trail.is_complete && attempt < MOST_ATTEMPTS) setTimeout(fill, 500, subject, attempt + 1);
  } catch (error) {
    panel.textContent = error.message;
    if (error.status !== 404) panels.delete(subject.ts);
  }
}

function step({ name, summary, details }) {
  return [el("dt", "", name), el("dd", "", summary, details.map((each) => el("small", "", each)))];
}

function times(seconds) {
  const stages = Object.entries(seconds);
  if (!stages.length) return [];
  const total = stages.reduce((sum, [, each]) => sum + each, 0);
  const bars = stages.map(([name, each]) => {
    const bar = el("i", name);
    bar.style.flexGrow = (100 * each) / total;
    return bar;
  });
  const legend = stages.map(([name, each]) => el("span", name, `${name} ${duration(each)}`));
  const chart = [el("div", "bars", bars), el("small", "legend", legend)];
  return [el("dt", "", "Time"), el("dd", "", duration(total), chart)];
}

const duration = (time) => (time < 1 ? `${Math.round(time * 1000)} ms` : `${time.toFixed(1)} s`);
