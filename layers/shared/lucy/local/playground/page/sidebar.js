// Where one can go and whom one can be, and the header that says which it is now.

import { $, button, el, redraw } from "./dom.js";
import { draftsIn } from "./kept.js";

export const [DM, HOME] = ["Lucy", "Home"];

export const titleOf = (place) => ([DM, HOME].includes(place) ? place : `#${place}`);

const unreadIn = (places) => places.reduce((sum, each) => sum + each.unread, 0);

export function avatar(id, view) {
  const tint = id === view.lucy ? "lucy" : `person-${view.people.findIndex((each) => each.id === id)}`;
  return Object.assign(el("span", `avatar ${tint}`, (view.names[id] ?? "?")[0]), { ariaHidden: true });
}

/** `view` may be that of the last place, so that the header always names the composer's spot. */
export function drawSidebar(spot, view, go) {
  const me = view.people.find((each) => each.name === spot.as);
  if (!me) return;
  const place = ({ name, kind, unread }) => {
    const isHere = name === spot.in;
    const hasDraft = !isHere && draftsIn(me.name, name).length > 0;
    const label = [el("span", "name", titleOf(name)), kind === "private" && el("small", "", "private")];
    return entry(name, [label, hasDraft && el("small", "draft", "draft")], isHere, unread, () => go({ in: name }));
  };
  const person = ({ id, name, is_guest, is_bot, places }) => {
    const label = [avatar(id, view), el("span", "name", name), (is_guest || is_bot) && el("small", "", is_bot ? "bot" : "guest")];
    return entry(name, label, id === me.id, unreadIn(places), () => go({ as: name }));
  };
  const [channels, dms] = [false, true].map((isDm) => me.places.filter(({ kind }) => (kind === "dm") === isDm));
  redraw(
    $("sidebar"),
    el("h1", "", "Lucy ", el("small", "", "playground")),
    el("div", "places", el("h2", "", "Channels"), channels.map(place)),
    !me.is_bot && el("div", "places", el("h2", "", "App"), [...dms, { name: HOME }].map(place)),
    el("div", "people", el("h2", "", "You are"), view.people.map(person)),
  );
  const unread = unreadIn(me.places);
  document.title = `${unread ? `(${unread}) ` : ""}Lucy playground`;
  $("menu").classList.toggle("unread", unreadIn(me.places.filter(({ name }) => name !== spot.in)) > 0);
  $("title").textContent = titleOf(spot.in);
  $("hint").textContent = hint(spot.in, me);
  redraw($("me"), avatar(me.id, view), el("span", "name", me.name));
}

function entry(key, label, isCurrent, unread, choose) {
  const badge = !isCurrent && unread > 0 && el("b", "badge", `${unread}`);
  if (badge) badge.ariaLabel = `${unread} unread`;
  const node = button(key, badge ? "unread" : "", [label, badge], () => {
    $("sidebar").hidePopover();
    choose();
  });
  return Object.assign(node, { ariaCurrent: isCurrent });
}

function hint(place, me) {
  const guests = me.places.find(({ name }) => name === place)?.guests ?? [];
  if (place === HOME) return "All that she holds for you.";
  if (me.is_bot) return "She answers a bot only where someone has set up a trigger for it.";
  if (me.is_guest) return "She answers a guest only where LUCY_ALLOW_GUESTS says so.";
  if (guests.length) return `${guests.join(", ")} is a guest here, so she knows this conversation alone.`;
  if (place === DM) return "She answers everything here. /lucy help lists her commands.";
  return "Mention @Lucy to bring her into a thread.";
}
