// Elements are built from nodes and text only, so no value can become markup.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter((child) => child != null && child !== false && child !== ""));
  return node;
}

export const h = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// bdi keeps other people's right-to-left marks from reordering what is around them.
export const foreign = (text) => text && h("bdi", {}, text);

export const card = (title, ...children) => h("section", { class: "card" }, h("h2", {}, title), children);

export const field = (label, control) => h("label", {}, h("span", {}, label), control);

export const table = (headings, body) =>
  h("div", { class: "scroll" }, h("table", {}, h("thead", {}, h("tr", {}, headings.map((text) => h("th", { scope: "col" }, text)))), body));

export const row = (cells, attributes = {}) => h("tr", attributes, cells.map((cell) => h("td", {}, cell)));

export const short = (id) => id && h("code", { title: id }, id.slice(0, 8));

export const userLink = (id, at) => id && h("a", { href: `/users/${id}` + (at ? `?at=${at}` : "") }, short(id));

export const reasonTag = (reason) => h("span", { class: `tag ${reason}` }, reason);

export const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
