import { handle } from "./actions.js";
import { get } from "./api.js";
import { h, nodes, note, row, table } from "./dom.js";
import { learnAgents } from "./values.js";

export const newestFirst = (path, filter, limit = 50) => (cursor) => get(path, { ...filter, order: "newest", limit, cursor });

export async function pagedTable(pageAt, headings, cells) {
  const body = h("tbody"), more = h("button", { class: "more", onclick: handle(load) }, "Show more");
  let cursor;
  async function load() {
    const asked = cursor, page = await pageAt(asked);
    await learnAgents(page.items.map((item) => item.device ?? item.origin));
    if (asked !== cursor) return; // another press has brought this page
    body.append(nodes(page.items.map((item) => row(cells(item)))));
    cursor = page.nextCursor;
    more.hidden = !cursor;
  }
  await load();
  return body.children.length ? [table(headings, body), more] : note("Nothing matches these filters.");
}
