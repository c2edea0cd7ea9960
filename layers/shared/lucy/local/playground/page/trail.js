// The panel that shows the way that one reply's message took.

import { $, el, keyed, redraw } from "./dom.js";
import { excerpt } from "./mrkdwn.js";
import { get } from "./server.js";

const AGAIN_MILLISECONDS = 400;
let shown;

export function drawTrail(reply, view) {
  if (shown?.ts === reply?.ts && shown) return;
  shown = reply ?? {};
  redraw($("steps"), !reply && el("p", "empty", "Each reply’s way through triage, the model and the tools shows here."));
  if (reply) fill(reply, view);
}

/** Where there is no room for it beside the messages, it opens over them. */
export function openTrail() {
  if (!$("trail").checkVisibility()) $("trail").showPopover();
}

async function fill(reply, view) {
  if (shown !== reply) return;
  const trail = await get("trail", { as: view.as, in: view.in, ts: reply.ts }).catch((error) => error);
  if (shown !== reply) return;
  const rows = trail.steps ? el("dl", "", trail.steps.map(step), times(trail.seconds)) : el("p", "empty", trail.message);
  redraw($("steps"), el("blockquote", "", excerpt(reply.text, view)), rows);
  // A reply is posted just before its task is closed in the log.
  if (!trail.is_complete && trail.status !== 404) setTimeout(fill, AGAIN_MILLISECONDS, reply, view);
}

function step({ name, summary, details, mark }) {
  const lines = details.map((each) => el("small", "", each));
  return keyed(name, el("div", mark, el("dt", "", name), el("dd", "", el("span", "", summary), lines)));
}

function times(seconds) {
  const stages = Object.entries(seconds);
  if (!stages.length) return [];
  const total = stages.reduce((sum, [, each]) => sum + each, 0);
  const bars = stages.map(([name, each]) => {
    const bar = el("i", `stage-${name}`);
    bar.style.flexGrow = (100 * each) / total;
    return bar;
  });
  const legend = stages.map(([name, each]) => el("span", `stage-${name}`, `${name} ${duration(each)}`));
  const chart = [el("div", "bars", bars), el("small", "legend", legend)];
  return keyed("Time", el("div", "", el("dt", "", "Time"), el("dd", "", duration(total), chart)));
}

const duration = (time) => (time < 1 ? `${Math.round(time * 1000)} ms` : `${time.toFixed(1)} s`);
