import { get } from "./api.js";
import { chartOf } from "./chart.js";
import { card, h, note, number, row, table } from "./dom.js";
import { filters, periodOf, textFilter } from "./filters.js";
import { newestFirst, pagedTable } from "./paged.js";
import { DAY, timeTag, zoned } from "./time.js";
import { placeOf, refusalWords, termLink, userLink } from "./values.js";

const PATH = "/ledger/failed-sign-ins", SPAN = 7 * DAY;

export const head = (query) => [h("h1", {}, "Failed sign-ins"), filters(query, SPAN, textFilter("User", "userId", query, "phone or id"))];

async function ranking(title, heading, by, period) {
  const { items } = await get("/ledger/rankings", { ...period, by, limit: 8 });
  const rows = items.map((r) => row([termLink(by, r.value), ...[r.accounts, r.failures, r.signIns, r.changes].map(number)]));
  return card(title, rows.length ? table([heading, "Accounts", "Failures", "Sign-ins", "Changes"], h("tbody", { id: by }, rows)) : note("None in this period."));
}

export async function body(query) {
  const period = periodOf(query, SPAN), filter = { ...query, ...period };
  const legend = (code, total) => h("span", {}, h("span", { class: `tag refusal ${code}` }, refusalWords(code)), total);
  return [
    card(zoned("Over time"), await chartOf(PATH, filter, { noun: "failed sign-in", key: "refusal", legend })),
    !query.userId && h("div", { class: "pair" },
      await ranking("Addresses that touched the most accounts", "Address", "ipAddress", period),
      await ranking("Devices that touched the most accounts", "Device id", "deviceId", period)),
    card("Newest first", await pagedTable(newestFirst(PATH, filter), [zoned("Time"), "User", "Method", "Refusal", "Attempts", "From"], (f) => [
      timeTag(f.occurredAt), userLink(f.userId, f.occurredAt) ?? "none", f.signInMethod, refusalWords(f.refusal), number(f.count), placeOf(f.device),
    ])),
  ];
}
