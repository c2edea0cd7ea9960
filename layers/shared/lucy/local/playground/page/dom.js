// Every element is made here. A string only ever becomes a node's textContent.

export const $ = (id) => document.getElementById(id);

export function el(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  for (const child of children.flat(Infinity)) {
    if (child instanceof Node) node.append(child);
    else if (child) node.appendChild(new Text()).textContent = child;
  }
  return node;
}

/** `key` says which button it is, so that a redraw never gives its focus to another. */
export function button(key, className, label, onclick) {
  return keyed(key, Object.assign(el("button", className, label), { type: "button", onclick }));
}

export function link(className, label, href) {
  return Object.assign(el("a", className, label), { href, rel: "noopener noreferrer" });
}

export function keyed(key, node) {
  node.dataset.key = key;
  return node;
}

/** Give `parent` these children. Nodes that stay keep their focus, selection and picture. */
export function redraw(parent, ...children) {
  patch(parent, el("div", "", children));
}

function patch(parent, model) {
  const old = named(parent);
  const wanted = [...named(model)].map(([name, node]) => {
    const kept = old.get(name);
    old.delete(name);
    return kept ? update(kept, node) : node;
  });
  // First, so that no node that stays has to move: moving one takes its focus.
  for (const node of old.values()) node.remove();
  let next = parent.firstChild;
  for (const node of wanted) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

function named(parent) {
  const [nodes, counts] = [new Map(), new Map()];
  for (const node of parent.childNodes) {
    const kind = `${node.nodeName} ${node.dataset?.key ?? node.classList?.[0]}`;
    counts.set(kind, (counts.get(kind) ?? 0) + 1);
    nodes.set(`${kind} ${counts.get(kind)}`, node);
  }
  return nodes;
}

function update(node, model) {
  if (node instanceof Text) {
    if (node.data !== model.data) node.data = model.data;
    return node;
  }
  for (const name of node.getAttributeNames()) {
    if (!model.hasAttribute(name)) node.removeAttribute(name);
  }
  for (const { name, value } of model.attributes) {
    if (node.getAttribute(name) === value) continue;
    // The content policy refuses a style that is set as an attribute.
    if (name === "style") node.style.cssText = value;
    else node.setAttribute(name, value);
  }
  Object.assign(node, { onclick: model.onclick, onchange: model.onchange, oninput: model.oninput });
  patch(node, model);
  return node;
}
