// A channel's messages, with each thread unfolded under its root.

import { button, el, link } from "./dom.js";
import { mrkdwn } from "./mrkdwn.js";
import { address } from "./server.js";
import { trailOf } from "./trail.js";

/** `on.act(route, fields)` sends an action, and `on.reply(ts)` aims the composer at a thread. */
export function threads(view, on) {
  const groups = Map.groupBy(view.messages, (each) => each.thread_ts ?? each.ts);
  return [...groups].map(([ts, messages]) => {
    const foot = el("footer");
    if (view.working.includes(ts)) {
      const stop = button("", "Stop", () => on.act("stop", { ts }));
      foot.append(el("span", "working", "Lucy is working…"), stop);
    }
    if (!messages[0].visible_to) foot.append(button("quiet", "Reply in thread", () => on.reply(ts)));
    const thread = el("section", "thread", messages.map((each) => row(each, view, on)), foot);
    thread.dataset.ts = ts;
    return thread;
  });
}

export function avatar(id, view) {
  const tint = id === view.lucy ? "lucy" : `person-${view.people.indexOf(id)}`;
  const node = el("span", `avatar ${tint}`, (view.names[id] ?? "?")[0]);
  node.ariaHidden = "true";
  return node;
}

function row(message, view, on) {
  const subject = { as: view.me, channel: view.channel, ts: message.ts };
  const tag = message.metadata?.event_payload ?? {};
  const time = new Date(message.ts * 1000).toLocaleTimeString([], { timeStyle: "short" });
  const byline = el(
    "div",
    "byline",
    el("b", "", view.names[message.user] ?? message.user),
    el("time", "", time),
    message.visible_to && el("span", "private", "Only visible to you"),
  );
  const press = (label) => on.act("press", { ts: message.ts, label });
  const content = message.blocks
    ? el("div", "blocks", message.blocks.map((each) => block(each, view, press)))
    : mrkdwn(message.text, view);
  const files = (message.files ?? []).map((file) => {
    const label = [file.name, el("small", "", `${file.size.toLocaleString()} bytes`)];
    return link("file", label, address("file", { ...subject, file: file.id }));
  });
  const body = el("div", "body", byline, content, files, reactions(message, view, on));
  const hasTrail = tag.kind === "reply" && tag.last;
  const said = el("div", "said", avatar(message.user, view), body);
  return el("article", tag.kind ?? "", said, hasTrail && trailOf(subject));
}

function block(part, view, press) {
  if (part.type === "button") {
    return button(part.style ?? "", part.text.text, () => press(part.text.text));
  }
  if (part.type === "mrkdwn") return mrkdwn(part.text, view);
  if (part.type === "plain_text") return el("p", "", part.text);
  const inner = [part.text, part.fields, part.elements].flat().filter(Boolean);
  return el("div", part.type, inner.map((each) => block(each, view, press)));
}

function reactions(message, view, on) {
  if (!message.reactions) return null;
  const buttons = Object.entries(view.reactions).map(([name, emoji]) => {
    const people = message.reactions.filter(([each]) => each === name).map(([, who]) => who);
    const label = people.length ? `${emoji} ${people.length}` : emoji;
    const react = () => on.act("react", { ts: message.ts, name });
    const node = button(people.length ? "" : "unused", label, react);
    return Object.assign(node, { title: `:${name}:`, ariaPressed: people.includes(view.me) });
  });
  return el("div", message.reactions.length ? "reactions" : "reactions none", buttons);
}
