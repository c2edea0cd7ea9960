// The fields of a form in a message. What is entered lasts until the page is reloaded.

import { el, keyed } from "./dom.js";

const entries = new Map(); // By person and message, and then by `block_id`.

/** What someone has entered in a message's fields. One that they have not touched is left out. */
export function filledIn(message, view) {
  const key = `${view.me} ${message.ts}`;
  if (!entries.has(key)) entries.set(key, {});
  const ids = message.blocks.map((each) => each.block_id);
  for (const id of Object.keys(entries.get(key))) if (!ids.includes(id)) delete entries.get(key)[id];
  return entries.get(key);
}

export function field({ block_id, label, hint, optional, element }, filled) {
  const initial = element.initial_value ?? element.initial_option ?? element.initial_options;
  const held = block_id in filled ? filled[block_id] : initial;
  const draw = { static_select: menu, multi_static_select: ticks }[element.type] ?? box;
  const control = draw(element, held, (value) => (filled[block_id] = value));
  control.ariaLabel = label.text;
  const title = el("b", "", label.text, optional && el("small", "", " (optional)"));
  return keyed(block_id, el("div", "field", title, control, hint && el("small", "", hint.text)));
}

function box({ multiline, max_length = 3000, placeholder }, held, keep) {
  const oninput = ({ target }) => keep(target.value);
  const about = { defaultValue: held ?? "", maxLength: max_length, placeholder: placeholder?.text ?? "" };
  return Object.assign(el(multiline ? "textarea" : "input"), about, { oninput });
}

function menu({ options, placeholder }, held, keep) {
  const items = options.map(({ text, value }) =>
    Object.assign(el("option", "", text.text), { defaultSelected: value === held?.value }),
  );
  const none = el("option", "", placeholder?.text ?? "Select an item");
  const onchange = ({ target }) => keep(options[target.selectedIndex - 1] ?? null);
  return Object.assign(el("select", "", none, items), { onchange });
}

function ticks({ options }, held, keep) {
  const items = options.map(({ text, value }) => {
    const defaultChecked = Boolean(held?.some((each) => each.value === value));
    return el("label", "", Object.assign(el("input"), { type: "checkbox", defaultChecked }), text.text);
  });
  const onchange = ({ currentTarget }) => {
    const boxes = currentTarget.querySelectorAll("input");
    keep(options.filter((_, index) => boxes[index].checked));
  };
  return Object.assign(el("div", "ticks", items), { role: "group", onchange });
}
