// The page's state: the spot that the person is at, and what the server last showed of it.

import { block } from "./blocks.js";
import { drawComposer, offerFocus } from "./composer.js";
import { $, el } from "./dom.js";
import { draftsIn, dropDraft, isSameSpot, keepDraft, keepSpot, lastSpot } from "./kept.js";
import { clearList, drawList, reveal, toEnd } from "./list.js";
import { threads } from "./messages.js";
import { arrive, watchNews } from "./news.js";
import { get, post } from "./server.js";
import { DM, HOME, drawSidebar } from "./sidebar.js";
import { drawTrail, openTrail } from "./trail.js";

const POLL_MILLISECONDS = 250;
const NO_SUCH_PLACE = 410;

let spot = {};
let view = null; // Null until the spot's place has loaded.
let lastView = null;
let fresh = new Set();
let traced = "";
let latest = 0;
let isCutOff = false;

const on = {
  act,
  draw,
  reveal,
  aim(at) {
    move({ as: spot.as, in: spot.in, ...at });
    $("text").focus();
  },
  edit({ ts, typed }) {
    keepDraft({ ...spot, edit: ts }, { text: typed });
    on.aim({ thread: spot.thread, edit: ts });
  },
  trace(ts) {
    traced = ts;
    draw();
    openTrail();
  },
  sent() {
    [traced, fresh] = ["", new Set()];
    draw();
    if (!spot.thread) toEnd();
  },
};

function complain(text) {
  Object.assign($("problem"), { textContent: text, hidden: !text });
}

/** Do something as this person in this place. It resolves to the error, if there was one. */
async function act(route, fields, files) {
  complain("");
  try {
    await post(route, { as: spot.as, in: spot.in, ...fields }, files);
  } catch (error) {
    complain(error.message);
    isCutOff = !error.status;
    return error;
  }
  refresh();
}

function move(to) {
  if (spot.edit && !isSameSpot(spot, to)) dropDraft(spot);
  spot = to;
  keepSpot(spot);
  draw();
}

/** Go to another place, or be someone else. Nothing of the last one stays on the page meanwhile. */
function enter(to) {
  [view, traced] = [null, ""];
  complain("");
  clearList(to.in !== HOME);
  watchNews(null);
  move(to);
  offerFocus();
  refresh();
}

function go(change) {
  const to = { as: spot.as, in: spot.in, ...change };
  const person = lastView.people.find((each) => each.name === to.as);
  const places = [...person.places.map((each) => each.name), ...(person.is_bot ? [] : [HOME])];
  enter(places.includes(to.in) ? to : { ...to, in: places[0] });
}

async function refresh() {
  const turn = ++latest;
  const asked = { as: spot.as ?? "", in: spot.in ?? "", version: view?.version ?? "" };
  const found = await get("view", asked).catch((error) => error);
  if (turn !== latest) return; // The person has moved on meanwhile.
  // Only the playground's own word moves anyone. A stack that is starting gives other errors.
  if (found?.status === NO_SUCH_PLACE) return enter(spot.in ? { as: spot.as } : {});
  if (found instanceof Error) complain(found.message);
  else if (isCutOff) complain("");
  isCutOff = found instanceof Error;
  if (found && !isCutOff) show(found);
}

function show(found) {
  const before = view;
  view = lastView = found;
  // Slack sends this event whenever the tab is opened. A new run has yet to publish it.
  if (view.in === HOME && view.run !== before?.run) act("visit", { as: view.as });
  if (before) return draw();
  const wasAstray = !spot.as || !spot.in;
  fresh = arrive(view);
  dropUnreachableDrafts();
  move(wasAstray ? { as: view.as, in: view.in } : spot);
  if (wasAstray) offerFocus();
  if (fresh.size) reveal([...fresh][0]);
}

function dropUnreachableDrafts() {
  for (const each of draftsIn(view.as, view.in)) {
    const isThere = !each.thread || view.messages.some(({ ts }) => ts === each.thread);
    if (!isThere && each.thread !== spot.thread) dropDraft(each);
  }
}

function draw() {
  document.body.classList.toggle("at-home", spot.in === HOME);
  drawComposer(spot, view, on);
  const replies = view?.messages?.filter((each) => each.ending) ?? [];
  const reply = replies.find((each) => each.ts === traced) ?? replies.at(-1);
  drawTrail(reply, view);
  if (lastView) drawSidebar(spot, lastView, go);
  if (!view) return;
  drawList(view.in === HOME ? home() : chat(reply));
  watchNews(view);
}

function home() {
  const choose = ({ value }) => act("choose", { value });
  return view.home?.blocks.map((each) => block(each, view, choose)) ?? el("p", "empty", "Asking Lucy…");
}

function chat(reply) {
  if (view.messages.length) return threads(view, { spot, fresh, traced: reply?.ts }, on);
  const example = view.in === DM ? "remind me in 1 minute to stretch" : "@Lucy what can you do?";
  return el("p", "empty", `Nothing here yet. Try “${example}”`);
}

window.onhashchange = () => enter(lastSpot());
window.onstorage = draw; // Another tab has changed a draft.
enter(lastSpot());
(function poll() {
  setTimeout(() => refresh().finally(poll), POLL_MILLISECONDS);
})();
