import type { Query, Schemas } from "./api.js";
import { card, choice, field, foreign, h, type Child } from "./dom.js";
import { filters, periodOf, textFilter } from "./filters.js";
import { newestFirst, pagedTable } from "./paged.js";
import { timeTag, zoned } from "./time.js";
import { adminOf, refusalWords, termLink, trace, userLink } from "./values.js";

type AdminAction = Schemas["AdminAction"];

const KINDS: Record<string, string> = { change: "Changes", read: "Reads", refusal: "Refusals", any: "Everything" };

const kindOf = (query: Query) => query.kind ?? "change";

export const head = (query: Query) => [
  h("h1", {}, "What staff did"),
  filters(query, 0, textFilter("User", "userId", query, "phone or id"), textFilter("Admin", "actorId", query, "name or id"),
    field("Show", choice("kind", KINDS, kindOf(query)))),
];

const actor = (a: AdminAction): Child => [
  a.actor?.kind === "admin" ? adminOf(a.actor) : a.clientId || a.actorKind,
  h("small", {}, termLink("ipAddress", a.origin?.ipAddress) ?? foreign(a.origin?.id)),
];

const result = (a: AdminAction) =>
  a.refusal ? "refused: " + refusalWords(a.refusal) : a.revokedSessionsCount ? `${a.revokedSessionsCount} revoked` : "done";

const details = ({ comment, sought, parameters = {} }: AdminAction): Child => [
  foreign(comment), " ", termLink(parameters.by === "device" ? "deviceId" : parameters.by === "email" ? "email" : "ipAddress", sought),
  h("small", {}, foreign(Object.entries(parameters).map((pair) => pair.join("=")).join(" "))),
];

export async function body(query: Query) {
  const pages = newestFirst<AdminAction>("/ledger/admin-actions", { ...query, ...periodOf(query), kind: kindOf(query).replace("any", "") });
  const headings = [zoned("Time"), "Admin", "Operation", "User", "Result", "Note", "Trace"];
  return card(`${KINDS[kindOf(query)] ?? ""}, newest first`, await pagedTable(pages, headings, (a) => [
    timeTag(a.occurredAt), actor(a), a.operation, userLink(a.userId, a.occurredAt), result(a), details(a), trace(a.traceId),
  ]));
}
