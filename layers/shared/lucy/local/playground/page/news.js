// Unread messages. Opening a place reads it; what comes later is read once it has been in sight.

import { $ } from "./dom.js";
import { isInSight, reveal, rowsOf } from "./list.js";
import { post } from "./server.js";

let view = null;
let seen = new Set();
let reported = "";

const unread = () => (view?.messages ?? []).filter((each) => each.is_unread).map((each) => each.ts);

/** Start on a place, and return the messages that are new there. */
export function arrive(shown) {
  [view, reported] = [shown, ""];
  seen = new Set(unread());
  return new Set(seen);
}

export function watchNews(shown = view) {
  view = shown;
  if (document.hidden) return;
  for (const ts of unread()) if (rowsOf(ts).some(isInSight)) seen.add(ts);
  const missed = unread().filter((ts) => !seen.has(ts));
  $("news").hidden = !missed.length;
  $("news").textContent = `${missed.length} new ${missed.length === 1 ? "message" : "messages"}`;
  const ts = unread().at(-1);
  if (missed.length || !ts || ts === reported) return;
  reported = ts;
  post("read", { as: view.as, in: view.in, ts }).catch(() => (reported = ""));
}

$("news").onclick = () => {
  reveal(unread().find((ts) => !seen.has(ts)));
  seen = new Set(unread());
  watchNews();
};
$("list").onscroll = () => watchNews();
document.onvisibilitychange = () => watchNews();
