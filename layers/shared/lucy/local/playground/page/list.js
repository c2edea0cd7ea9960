// The scrolling list. It follows its end only for a reader who is there, and otherwise holds still.

import { $, redraw } from "./dom.js";

const NEAR_PIXELS = 24;
const [list, content] = [$("list"), $("content")];
// As last measured, since whether the reader was at the end is asked once the sizes have changed.
let lastTop = 0;
let follows = true;

const wasAtEnd = () => follows && list.scrollTop >= lastTop - NEAR_PIXELS;
const topOf = (node) => node.getBoundingClientRect().top;

function settle(isAtEnd) {
  lastTop = list.scrollHeight - list.clientHeight;
  if (isAtEnd) list.scrollTop = lastTop;
}

export const toEnd = () => settle(true);

/** Empty the list for another place. A chat is read from its end, and a page from its top. */
export function clearList(isChat) {
  follows = isChat;
  content.replaceChildren();
  content.className = isChat ? "chat" : "home";
  settle(isChat);
}

export function drawList(nodes) {
  const isAtEnd = wasAtEnd();
  const inSight = [...content.querySelectorAll("article, .section")].filter(isInSight);
  const tops = inSight.map(topOf);
  redraw(content, nodes);
  const anchor = inSight.findIndex((node) => node.isConnected);
  if (anchor >= 0) list.scrollTop += topOf(inSight[anchor]) - tops[anchor];
  settle(isAtEnd);
}

export function isInSight(node) {
  const [box, frame] = [node, list].map((each) => each.getBoundingClientRect());
  return box.bottom > frame.top && box.top < frame.bottom;
}

/** A message's rows: two if it is a broadcast, of which the last is the channel's. */
export const rowsOf = (ts) => [...content.querySelectorAll(`article[data-key="${CSS.escape(ts)}"]`)];

export function reveal(ts) {
  const row = rowsOf(ts).at(-1);
  row?.scrollIntoView({ block: "start" });
  row?.animate({ backgroundColor: ["#8b7bff44", "transparent"] }, 1200);
}

const resized = new ResizeObserver(() => settle(wasAtEnd()));
resized.observe(list);
resized.observe(content);
