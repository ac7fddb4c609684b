import { handle } from "./actions.js";
import { get, type Page, type Query } from "./api.js";
import { h, note, row, table, type Child } from "./dom.js";
import { learnAgents, type Device } from "./values.js";

export const newestFirst = <Item>(path: string, filter: Query, limit = 50) => (cursor?: string) =>
  get<Page<Item>>(path, { ...filter, order: "newest", limit, cursor });

export async function pagedTable<Item extends object>(
  pageAt: (cursor?: string) => Promise<Page<Item>>, headings: string[], cells: (item: Item) => Child[],
  ifEmpty = "Nothing matches these filters.",
): Promise<Child> {
  const body = h("tbody"), more = h("button", { class: "more", onclick: handle(load) }, "Show more");
  let cursor: string | null | undefined;
  async function load() {
    const asked = cursor, page = await pageAt(asked ?? undefined);
    await learnAgents(page.items.map((item: { device?: Device; origin?: Device }) => item.device ?? item.origin));
    if (asked !== cursor) return; // another press has brought this page
    const rows = page.items.map((item) => row(headings, cells(item), { tabindex: -1 }));
    body.append(...rows);
    cursor = page.nextCursor ?? null;
    if (!cursor && document.activeElement === more) (rows[0] ?? body.rows[body.rows.length - 1])?.focus(); // the button is about to go
    more.hidden = !cursor;
  }
  await load();
  return body.children.length ? [table(headings, body), more] : note(ifEmpty);
}
