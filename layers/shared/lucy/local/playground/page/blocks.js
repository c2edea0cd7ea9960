// Block Kit, as far as her cards and her Home tab use it.

import { button, el, keyed } from "./dom.js";
import { mrkdwn } from "./mrkdwn.js";

/** `choose` is given the button or the menu's option that was chosen. */
export function block(part, view, choose) {
  const inner = (parts) => parts.flat().filter(Boolean).map((each) => block(each, view, choose));
  switch (part.type) {
    case "mrkdwn":
      return mrkdwn(part.text, { ...view, verbatim: part.verbatim });
    case "plain_text":
      return el("p", "", part.text);
    case "header":
      return keyed(part.text.text, el("h3", "", part.text.text));
    case "button":
      return choice(part, choose);
    case "overflow": // Its few options fit in the row, which spares a click.
      return el("div", "actions", part.options.map((each) => choice(each, choose)));
    case "static_select":
      return select(part, choose);
    case "conversations_select":
      return picker(part, Object.keys(view.names).filter((id) => id.startsWith("C")), view, choose);
    case "users_select":
      return picker(part, view.people.filter(({ is_bot }) => !is_bot).map(({ id }) => id), view, choose);
    case "input":
      return box(part, choose);
    case "section":
      return section(part, inner([part.text, part.fields, part.accessory]));
    default:
      return el("div", part.type, inner([part.elements]));
  }
}

function section({ text }, children) {
  const node = keyed(text?.text ?? "", el("div", "section", children));
  node.querySelector("select")?.setAttribute("aria-label", text.text);
  return node;
}

function choice(option, choose) {
  return button(`${option.text.text} ${option.value}`, option.style ?? "", option.text.text, () => choose(option));
}

/** Slack fills such a menu itself, and tells the app its name and what was picked. */
function picker({ action_id, placeholder }, ids, view, choose) {
  const options = ids.map((id) => ({ text: { text: view.names[id] }, value: `${action_id} ${id}` }));
  const menu = select({ options: [{ text: placeholder, value: "" }, ...options], initial_option: { value: "" } }, choose);
  menu.firstChild.disabled = true;
  return menu;
}

function box({ label, element: { action_id, initial_value = "", max_length } }, choose) {
  const onchange = ({ target }) => choose({ value: `${action_id} ${target.value}` });
  const input = Object.assign(el("input"), { defaultValue: initial_value, maxLength: max_length, onchange });
  return keyed(action_id, el("label", "input", label.text, input));
}

function select({ options, initial_option }, choose) {
  const items = options.map(({ text, value }) =>
    Object.assign(el("option", "", text.text), { defaultSelected: value === initial_option?.value }),
  );
  const onchange = (event) => choose(options[event.target.selectedIndex]);
  return Object.assign(el("select", "", items), { onchange });
}
