// The box to write in. It shows one spot's draft, and sends it to that spot and no other.

import { $, button, el, redraw } from "./dom.js";
import { draftAt, dropDraft, isSameSpot, keepDraft } from "./kept.js";
import { excerpt } from "./mrkdwn.js";
import { HOME, titleOf } from "./sidebar.js";

const NOT_DELIVERED = 502;
const hasKeyboard = matchMedia("(hover: hover)");
let [spot, view, on] = [{}, null, null];
let sending = Promise.resolve();

/** `shown` is null while the place is still loading. */
export function drawComposer(at, shown, actions) {
  [spot, view, on] = [at, shown, actions];
  $("composer").hidden = !spot.as || !spot.in || spot.in === HOME;
  const { text, files } = draftAt(spot);
  if ($("text").value !== text) $("text").value = text;
  const where = spot.thread ? "Reply" : `Message ${titleOf(spot.in)}`;
  $("text").placeholder = spot.edit ? "Edit your message" : `${where} as ${spot.as}`;
  $("send").textContent = spot.edit ? "Save" : "Send";
  $("attach").hidden = Boolean(spot.edit);
  const attached = files.map((file, index) =>
    chip(`${index} ${file.name}`, file.name, () => attach(files.filter((each) => each !== file))),
  );
  redraw($("chips"), (spot.edit || spot.thread) && chip("aim", aim(), leave), attached);
}

/** On a phone, focus would cover the messages with a keyboard that nobody asked for. */
export function offerFocus() {
  if (hasKeyboard.matches) $("text").focus();
}

function aim() {
  if (spot.edit) return "Editing your message";
  const root = view?.messages.find((each) => each.ts === spot.thread);
  return root ? `Replying in thread: ${excerpt(root.text, view)}` : "Replying in thread";
}

function chip(key, label, remove) {
  return button(key, "chip", [el("span", "", label), "×"], remove);
}

function leave() {
  on.aim(spot.edit ? { thread: spot.thread } : {});
}

function attach(files) {
  keepDraft(spot, { files });
  on.draw();
  $("text").focus();
}

async function save(at) {
  const failure = await on.act("edit", { ...at, ts: at.edit, text: draftAt(at).text });
  if (!failure && isSameSpot(at, spot)) leave();
}

function send(at) {
  const { text, files } = draftAt(at);
  if (!(text.trim() || files.length)) return;
  dropDraft(at);
  on.sent();
  // One after another, so that quick lines arrive in the order that they were typed.
  sending = sending.then(async () => {
    const failure = await on.act("say", { ...at, ts: at.thread ?? "", text }, files);
    // One that Slack could not deliver stands in the channel, and would be there twice.
    if (!failure || failure.status === NOT_DELIVERED) return;
    const since = draftAt(at);
    keepDraft(at, { text: [text, since.text].filter(Boolean).join("\n"), files: [...files, ...since.files] });
    on.draw();
  });
}

$("composer").onsubmit = (event) => {
  event.preventDefault();
  (spot.edit ? save : send)(spot);
  $("text").focus();
};
$("text").oninput = () => keepDraft(spot, { text: $("text").value });
$("text").onkeydown = (event) => {
  if (event.isComposing) return;
  if (event.key === "Escape") leave();
  if (event.key !== "Enter" || event.shiftKey) return;
  event.preventDefault();
  $("composer").requestSubmit();
};
$("attach").onclick = () => $("files").click();
$("files").onchange = () => {
  attach([...draftAt(spot).files, ...$("files").files]);
  $("files").value = "";
};
