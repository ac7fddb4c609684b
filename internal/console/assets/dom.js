// Elements are built from nodes and text only, so no value can become markup.
export function h(tag, { style = {}, ...attributes } = {}, ...children) {
  const node = document.createElement(tag);
  Object.assign(node.style, style);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) node.setAttribute(name, value);
  }
  node.append(nodes(children));
  return node;
}

export function nodes(...children) {
  const all = new DocumentFragment();
  for (const child of children.flat(Infinity)) if (child != null && child !== false && child !== "") all.append(child);
  return all;
}

// bdi keeps other people's right-to-left marks from reordering what is around them.
export const foreign = (text, title) => text && h("bdi", { title }, text);

export const card = (title, ...children) => h("section", { class: "card" }, h("h2", {}, title), children);

export const field = (label, control) => h("label", {}, h("span", {}, label), control);

export const choice = (name, options, chosen) =>
  h("select", { name }, Object.entries(options).map(([value, label]) => h("option", { value, selected: value === chosen }, label)));

export const table = (headings, body) =>
  h("div", { class: "scroll" }, h("table", {}, h("thead", {}, h("tr", {}, headings.map((text) => h("th", { scope: "col" }, text)))), body));

export const row = (cells, attributes = {}) => h("tr", attributes, cells.map((cell) => (cell instanceof HTMLTableCellElement ? cell : h("td", {}, cell))));

export const note = (text) => h("p", { class: "muted" }, text);

export const number = (n) => n.toLocaleString("en");

export const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;

export const percent = (share) => `${100 * Math.min(1, Math.max(0, share))}%`;
