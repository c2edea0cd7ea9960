// Every element is made here. A string only ever becomes a node's textContent.

export function el(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  for (const child of children.flat(Infinity)) {
    if (child instanceof Node) node.append(child);
    else if (child) node.appendChild(new Text()).textContent = child;
  }
  return node;
}

export function button(className, label, onclick) {
  return Object.assign(el("button", className, label), { type: "button", onclick });
}

export function link(className, label, href) {
  return Object.assign(el("a", className, label), { href, rel: "noopener noreferrer" });
}
