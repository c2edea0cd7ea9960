// A channel's messages, with each thread unfolded under its root.

import { block } from "./blocks.js";
import { button, el, keyed, link } from "./dom.js";
import { field, filledIn } from "./form.js";
import { draftsIn } from "./kept.js";
import { excerpt, mrkdwn } from "./mrkdwn.js";
import { address } from "./server.js";
import { avatar } from "./sidebar.js";
import { stamp } from "./time.js";

const THUMBS = { "+1": ["👍", "Thumbs up"], "-1": ["👎", "Thumbs down"] };
const MARKS = { "": "✓", halted: "■", failed: "✕" };

const isBroadcast = (message) => message.subtype === "thread_broadcast";
const isGone = (message) => message.subtype === "tombstone";

/** `state` has the composer's `spot`, the `traced` reply and the `fresh` messages. */
export function threads(view, state, on) {
  const drawing = { view, ...state, on };
  const groups = Map.groupBy(view.messages, (each) => each.thread_ts ?? each.ts);
  const sections = [...groups].map(([ts, messages]) => [ts, thread(ts, messages, drawing)]);
  const echoes = view.messages.filter(isBroadcast).map((each) => [each.ts, echo(each, drawing)]);
  return [...sections, ...echoes].sort(([one], [other]) => one - other).map(([, node]) => node);
}

function thread(ts, messages, drawing) {
  const { view, spot, on } = drawing;
  const stop = button("stop", "", "Stop", () => on.act("stop", { ts }));
  const hasDraft = spot.thread !== ts && draftsIn(view.as, view.in).some((each) => each.thread === ts);
  const canReply = messages[0].ts === ts && !messages[0].visible_to && !messages[0].joined;
  const foot = el(
    "footer",
    "",
    view.working.includes(ts) && [el("span", "working", "Lucy is working…"), stop],
    canReply && button("reply", "quiet", "Reply in thread", () => on.aim({ thread: ts })),
    hasDraft && el("small", "draft", "draft"),
  );
  const rows = messages.map((each) => row(each, drawing, isBroadcast(each) && el("p", "note", "Also sent to the channel")));
  return keyed(ts, el("section", spot.thread === ts ? "thread chosen" : "thread", rows, foot));
}

/** A broadcast reply, where the channel shows it. */
function echo(message, drawing) {
  const note = pointer("Replied to a thread", message.thread_ts, drawing);
  return keyed(`echo ${message.ts}`, el("section", "echo", row(message, drawing, note)));
}

function pointer(words, ts, { view, on }) {
  const root = view.messages.find((each) => each.ts === ts);
  const label = root ? `${words}: ${excerpt(root.text, view)}` : words;
  return button("pointer", "note quiet", label, () => on.reveal(ts));
}

function row(message, drawing, note) {
  const { view, spot, fresh } = drawing;
  const classes = [
    message.metadata?.event_payload?.kind,
    isGone(message) && "gone",
    message.visible_to && "private",
    spot.edit === message.ts && "editing",
    fresh.has(message.ts) && "fresh",
  ];
  const parts = isGone(message)
    ? [el("span", "avatar"), el("div", "body", message.text)]
    : [avatar(message.user, view), body(message, drawing, note)];
  return keyed(message.ts, el("article", classes.filter(Boolean).join(" "), parts));
}

function body(message, drawing, note) {
  const { view } = drawing;
  const content = message.blocks ? card(message, drawing) : message.text && mrkdwn(message.text, view);
  return el(
    "div",
    "body",
    byline(message, drawing),
    note,
    content,
    message.files?.map((each) => attachment(each, message, view)),
    message.joined && pointer("Joined the running task", message.joined, drawing),
    message.ending && verdict(message, drawing),
    reactions(message, drawing),
  );
}

function card(message, { view, on }) {
  const filled = filledIn(message, view);
  const press = ({ text }) => on.act("press", { ts: message.ts, label: text.text, filled: JSON.stringify(filled) });
  const parts = message.blocks.map((each) => (each.type === "input" ? field(each, filled) : block(each, view, press)));
  return el("div", "blocks", parts);
}

/** A reply's thumbs have buttons of their own. */
function reactions({ ts, ending, reactions = [] }, { view, on }) {
  const shown = reactions.filter(({ name }) => !(ending && Object.hasOwn(THUMBS, name)));
  const chips = shown.map(({ name, users }) => {
    const label = `${view.emoji[`:${name}:`]} ${users.length}`;
    const node = button(name, "", label, () => on.act("react", { ts, emoji: name }));
    return Object.assign(node, { title: `:${name}:`, ariaPressed: users.includes(view.me) });
  });
  return chips.length > 0 && el("div", "reactions verdict", chips);
}

function byline(message, { view, fresh, on }) {
  const remove = () => confirm("Delete this message?") && on.act("delete", { ts: message.ts });
  const react = () => {
    const emoji = prompt("React with the emoji named", "ticket");
    if (emoji) on.act("react", { ts: message.ts, emoji });
  };
  const own = [button("edit", "quiet", "Edit", () => on.edit(message)), button("delete", "quiet", "Delete", remove)];
  const author = view.people.find((each) => each.id === message.user);
  return el(
    "div",
    "byline",
    el("b", "", view.names[message.user] ?? message.user),
    author?.is_guest && el("span", "tag", "Guest"),
    author?.is_bot && el("span", "tag", "App"),
    stamp(message.ts),
    message.edited && el("small", "edited", "edited"),
    message.visible_to && el("span", "tag", "Only visible to you"),
    fresh.has(message.ts) && el("span", "new", "New"),
    !message.visible_to && el("span", "tools", button("react", "quiet", "React", react), message.user === view.me && own),
  );
}

function attachment(file, message, view) {
  const fields = { as: view.as, in: view.in, ts: message.ts, file: file.id };
  const label = [el("span", "", file.name), el("small", "", size(file.size))];
  const download = link("file", label, address("file", fields));
  if (!file.picture) return download;
  // Its size is given, so that the list does not jump when it has loaded.
  const { width, height } = file.picture;
  const src = address("picture", fields);
  const image = Object.assign(el("img"), { width, height, alt: file.name, src });
  image.style.width = `min(${width}px, 520px, ${Math.ceil((340 * width) / height)}px)`;
  return el("figure", "", Object.assign(link("picture", image, src), { target: "_blank" }), download);
}

const size = (bytes) => (bytes < 1000 ? `${bytes} bytes` : `${Math.round(bytes / 1000).toLocaleString()} kB`);

/** Under a reply: how its turn ended, which opens the trail, and the thumbs. */
function verdict(message, { view, traced, on }) {
  const { label, mark } = message.ending;
  const words = [el("i", "", MARKS[mark]), label, el("small", "", "Trail")];
  const ending = button("trail", `ending ${mark}`, words, () => on.trace(message.ts));
  const thumbs = Object.entries(THUMBS).map(([thumb, [emoji, title]]) => {
    const users = message.reactions?.find((each) => each.name === thumb)?.users ?? [];
    const rate = () => on.act("rate", { ts: message.ts, thumb });
    const node = button(thumb, users.length ? "" : "unused", users.length ? `${emoji} ${users.length}` : emoji, rate);
    return Object.assign(node, { title, ariaPressed: users.includes(view.me) });
  });
  return el("div", "verdict", Object.assign(ending, { ariaCurrent: traced === message.ts }), thumbs);
}
