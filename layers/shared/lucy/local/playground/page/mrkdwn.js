// Slack's mrkdwn as DOM nodes.

import { el, link } from "./dom.js";

const EDGE = String.raw`[\p{L}\p{N}]`;
const INLINE = new RegExp(
  [
    "`(?<code>[^`]+)`",
    String.raw`<(?<target>[^<>|\s]+)(?:\|(?<label>[^<>]*))?>`,
    String.raw`(?<!${EDGE})(?<emoji>:[\w+\-]+:)`,
    // A mark inside code or a link closes nothing. The branches share no first character.
    String.raw`(?<!${EDGE})(?<mark>[*_~])(?!\s|\k<mark>)` +
      "(?<marked>(?:`[^`]+`|<[^<>]+>|(?!\\k<mark>)[^`<]){1,2000})" +
      String.raw`(?<!\s)\k<mark>(?!${EDGE})`,
  ].join("|"),
  "gu",
);
const TAGS = { "*": "strong", _: "em", "~": "s" };

const plain = (text) => text.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");

export function mrkdwn(text, view) {
  const parts = text.split(/\n?```\n?(.*?)\n?```\n?/s).map((part, index) => {
    if (index % 2) return el("pre", "", plain(part));
    return part && part.split("\n").map((each) => line(each, view));
  });
  return el("div", "mrkdwn", parts);
}

function line(text, view) {
  const quoted = text.match(/^(?:>|&gt;) ?(.*)/);
  return quoted ? el("blockquote", "", inline(quoted[1], view)) : el("p", "", inline(text, view));
}

function inline(text, view) {
  const nodes = [];
  let position = 0;
  for (const found of text.matchAll(INLINE)) {
    const { code, target, label, emoji, mark, marked } = found.groups;
    nodes.push(plain(text.slice(position, found.index)));
    position = found.index + found[0].length;
    if (code) nodes.push(el("code", "", plain(code)));
    else if (target) nodes.push(reference(plain(target), plain(label ?? ""), view));
    else if (emoji) nodes.push(view.emoji[emoji] ?? emoji);
    else nodes.push(el(TAGS[mark], "", inline(marked, view)));
  }
  return [...nodes, plain(text.slice(position))];
}

function reference(target, label, view) {
  const moment = target.match(/^!date\^(\d+)\^\{time_secs\}$/);
  if (moment) return new Date(moment[1] * 1000).toLocaleTimeString();
  if (target.startsWith("!date^")) return label;
  if ("@#!".includes(target[0])) {
    const name = label.replace(/^@/, "") || view.names[target.slice(1)] || target.slice(1);
    return el("span", "mention", target[0] === "#" ? "#" : "@", name);
  }
  if (!/^(https?:\/\/|mailto:)/i.test(target)) return label || target;
  return Object.assign(link("", label || target, target), { target: "_blank", title: target });
}
