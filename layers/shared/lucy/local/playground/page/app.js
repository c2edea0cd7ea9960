// The page's state: who is looking, at which channel, and what they are about to send.

import { button, el } from "./dom.js";
import { avatar, threads } from "./messages.js";
import { get, post } from "./server.js";

const POLL_MILLISECONDS = 400;
const $ = (id) => document.getElementById(id);

let place = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
let view = null;
let version = "";
let latest = 0;
let isCutOff = false;
let draft = { ts: "", files: [] };

const isDm = (id) => view.channels.some((each) => each.id === id && each.kind === "dm");
const titleOf = (id) => (isDm(id) ? view.names[view.lucy] : `# ${view.names[id]}`);

function complain(text) {
  Object.assign($("problem"), { textContent: text, hidden: !text });
}

async function refresh() {
  const turn = ++latest;
  try {
    const found = await get("view", { ...place, version });
    if (turn !== latest) return; // The person has moved on meanwhile.
    if (isCutOff) complain("");
    isCutOff = false;
    if (found) draw(found);
  } catch (error) {
    if (turn !== latest) return;
    if (error.status === 404 && (place.as || place.channel)) return go({});
    isCutOff = true;
    complain(error.message);
  }
}

function go(to) {
  [place, version, draft] = [to, "", { ...draft, ts: "" }];
  history.replaceState(null, "", `#${new URLSearchParams(to)}`);
  $("text").focus();
  return refresh();
}

async function become(person) {
  if (!isDm(view.channel)) return go({ as: person, channel: view.channel });
  const { channels } = await get("view", { as: person });
  return go({ as: person, channel: channels.find((each) => each.kind === "dm").id });
}

async function act(route, fields, files) {
  complain("");
  try {
    await post(route, { as: view.me, channel: view.channel, ...fields }, files);
    refresh();
    return true;
  } catch (error) {
    complain(error.message);
    return false;
  }
}

function choice(label, isCurrent, choose) {
  return Object.assign(button("", label, choose), { ariaCurrent: isCurrent });
}

function draw(found) {
  [view, version] = [found, found.version];
  const entry = ({ id, kind }) => {
    const label = [titleOf(id), kind === "private" && el("small", "", "private")];
    return choice(label, id === view.channel, () => go({ as: view.me, channel: id }));
  };
  const person = (id) => choice([avatar(id, view), view.names[id]], id === view.me, () => become(id));
  $("channels").replaceChildren(...view.channels.filter(({ id }) => !isDm(id)).map(entry));
  $("dms").replaceChildren(...view.channels.filter(({ id }) => isDm(id)).map(entry));
  $("people").replaceChildren(...view.people.map(person));
  $("title").textContent = titleOf(view.channel);
  $("hint").textContent = isDm(view.channel)
    ? "She answers everything here. /lucy help lists her commands."
    : "Mention @Lucy to bring her into a thread.";
  const all = threads(view, { act, reply: (ts) => redraft({ ts }) });
  const empty = el("p", "empty", "Nothing here yet. Try “@Lucy what can you do?”");
  $("threads").replaceChildren(el("div", "", all.length ? all : empty));
  drawDraft();
}

function redraft(change) {
  draft = { ...draft, ...change };
  drawDraft();
  $("text").focus();
}

function drawDraft() {
  const chips = draft.files.map((file) =>
    button("", `${file.name} ×`, () => redraft({ files: draft.files.filter((f) => f !== file) })),
  );
  if (draft.ts) chips.unshift(button("", "Replying in thread ×", () => redraft({ ts: "" })));
  $("chips").replaceChildren(...chips);
  $("text").placeholder = `Message ${titleOf(view.channel)} as ${view.names[view.me]}`;
  for (const thread of document.querySelectorAll(".thread")) {
    thread.classList.toggle("chosen", thread.dataset.ts === draft.ts);
  }
}

$("composer").onsubmit = async (event) => {
  event.preventDefault();
  const [text, { ts, files }] = [$("text").value, draft];
  if (!view || !(text.trim() || files.length)) return;
  $("text").value = "";
  redraft({ files: [] });
  if (!ts) $("threads").scrollTop = 0; // The list is laid out from its end.
  if (await act("say", { text, ts }, files)) return;
  $("text").value ||= text;
  redraft({ files });
};
$("text").onkeydown = (event) => {
  if (event.key === "Escape") redraft({ ts: "" });
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  $("composer").requestSubmit();
};
$("attach").onclick = () => $("files").click();
$("files").onchange = () => {
  redraft({ files: [...draft.files, ...$("files").files] });
  $("files").value = "";
};

(async function poll() {
  await refresh();
  setTimeout(poll, POLL_MILLISECONDS);
})();
