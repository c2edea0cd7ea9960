// Slack's mrkdwn as DOM nodes.

import { el, link } from "./dom.js";
import { dated } from "./time.js";

const EDGE = String.raw`[\p{L}\p{N}]`;
const IN_LINK = String.raw`(?:(?!&[lg]t;)[^\s<>|()\x60])`;
const INLINE = new RegExp(
  [
    "`(?<code>[^`]+)`",
    String.raw`<!date\^(?<seconds>\d{1,11})\^(?<format>[^<>|^]+)(?:\^(?<href>[^<>|]+))?(?:\|(?<fallback>[^<>]*))?>`,
    String.raw`<(?<target>[^<>|\s]+)(?:\|(?<label>[^<>]*))?>`,
    // A bare link ends before the full stop or the bracket of the sentence around it.
    String.raw`(?<!${EDGE})(?<bare>https?://(?:${IN_LINK}|\(${IN_LINK}*\))+(?<![.,;:!?'"*_~]))`,
    String.raw`(?<!${EDGE})(?<emoji>:[\w+\-]+:)`,
    // A mark inside code or a link closes nothing. The branches share no first character.
    String.raw`(?<!${EDGE})(?<mark>[*_~])(?!\s|\k<mark>)` +
      "(?<marked>(?:`[^`]+`|<[^<>]+>|(?!\\k<mark>)[^`<]){1,2000})" +
      String.raw`(?<!\s)\k<mark>(?!${EDGE})`,
  ].join("|"),
  "gu",
);
// The real Slack knows nothing of a thread here, so a link to one stays in the page.
const PERMALINK = /^https:\/\/slack\.com\/archives\/([CD]\w+)\/p(\d+)(\d{6})(?:\?|$)/;
const TAGS = { "*": "strong", _: "em", "~": "s" };

const plain = (text) => text.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");

/** `view` gives the names and emoji. If it is `verbatim`, a bare URL stays text. */
export function mrkdwn(text, view) {
  const parts = text.split(/\n?```\n?(.*?)\n?```\n?/s).map((part, index) => {
    if (index % 2) return el("pre", "", plain(part));
    return part && part.split("\n").map((each) => line(each, view));
  });
  return el("div", "mrkdwn", parts);
}

/** The start of a message, as one line of plain text. */
export function excerpt(text, view) {
  const words = [...mrkdwn(text.slice(0, 500), view).children].map((each) => each.textContent);
  return words.join(" ").trim() || "a file";
}

function line(text, view) {
  const quoted = text.match(/^(?:>|&gt;) ?(.*)/);
  return quoted ? el("blockquote", "", inline(quoted[1], view)) : el("p", "", inline(text, view));
}

function inline(text, view) {
  const nodes = [];
  let position = 0;
  for (const found of text.matchAll(INLINE)) {
    const { code, seconds, target, label, bare, emoji, mark, marked } = found.groups;
    nodes.push(plain(text.slice(position, found.index)));
    position = found.index + found[0].length;
    if (code) nodes.push(el("code", "", plain(code)));
    else if (seconds) nodes.push(moment(found.groups));
    else if (bare) nodes.push(view.verbatim ? plain(bare) : linked(plain(bare), plain(bare)));
    else if (target) nodes.push(reference(plain(target), plain(label ?? ""), view));
    else if (emoji) nodes.push(view.emoji[emoji] ?? emoji);
    else nodes.push(el(TAGS[mark], "", inline(marked, view)));
  }
  return [...nodes, plain(text.slice(position))];
}

function moment({ seconds, format, href, fallback }) {
  const text = plain(dated(seconds, format) ?? fallback ?? "");
  return href ? linked(text, plain(href)) : text;
}

function reference(target, label, view) {
  if ("@#!".includes(target[0])) {
    const name = label.replace(/^@/, "") || view.names[target.slice(1)] || target.slice(1);
    return el("span", "mention", target[0] === "#" ? "#" : "@", name);
  }
  const [, channel, seconds, fraction] = target.match(PERMALINK) ?? [];
  if (!view.names[channel]) return linked(label || target, target);
  const thread = new URL(target).searchParams.get("thread_ts") ?? `${seconds}.${fraction}`;
  return link("", label || target, `#${new URLSearchParams({ as: view.as, in: view.names[channel], thread })}`);
}

function linked(label, target) {
  if (!/^(https?:\/\/|mailto:)/i.test(target)) return label;
  return Object.assign(link("", label, target), { target: "_blank", title: target });
}
