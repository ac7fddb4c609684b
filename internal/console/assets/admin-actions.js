import { card, choice, field, foreign, h } from "./dom.js";
import { filters, periodOf, textFilter } from "./filters.js";
import { newestFirst, pagedTable } from "./paged.js";
import { timeTag, zoned } from "./time.js";
import { adminLink, refusalWords, termLink, trace, userLink } from "./values.js";

const KINDS = { change: "Changes", read: "Reads", refusal: "Refusals", any: "Everything" };
const TERMS = { address: "ipAddress", network: "ipAddress", device: "deviceId", email: "email" };

const kindOf = (query) => query.kind ?? "change";

export const head = (query) => [
  h("h1", {}, "Admin actions"),
  filters(query, 0, textFilter("User", "userId", query, "phone or id"), textFilter("Admin", "actorId", query), field("Show", choice("kind", KINDS, kindOf(query)))),
];

const actor = (a) => [
  /[^0-]/.test(a.adminUserId) ? adminLink(a.adminUserId) : a.clientId || a.actorKind,
  h("small", {}, termLink("ipAddress", a.origin?.ipAddress) ?? foreign(a.origin?.id)),
];

const result = (a) => (a.refusal ? "refused: " + refusalWords(a.refusal) : a.revokedSessionsCount ? `${a.revokedSessionsCount} revoked` : "done");

const details = ({ comment, sought, parameters = {} }) => [
  foreign(comment), termLink(TERMS[parameters.by], sought), h("small", {}, foreign(Object.entries(parameters).map((pair) => pair.join("=")).join(" "))),
];

export async function body(query) {
  const pages = newestFirst("/ledger/admin-actions", { ...query, ...periodOf(query), kind: kindOf(query).replace("any", "") });
  return card(`${KINDS[kindOf(query)]}, newest first`, await pagedTable(pages, [zoned("Time"), "Admin", "Operation", "User", "Result", "Note", "Trace"], (a) => [
    timeTag(a.occurredAt), actor(a), a.operation, userLink(a.userId, a.occurredAt), result(a), details(a), trace(a.traceId),
  ]));
}
