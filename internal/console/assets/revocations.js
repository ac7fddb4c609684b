import { everyItem, queryString } from "./api.js";
import { chartOf } from "./chart.js";
import { card, choice, field, foreign, h } from "./dom.js";
import { filters, periodOf, textFilter } from "./filters.js";
import { handover } from "./handover.js";
import { newestFirst, pagedTable } from "./paged.js";
import { DAY, timeTag, zoned } from "./time.js";
import { adminLink, reasonTag, short, trace, userLink } from "./values.js";

const PATH = "/ledger/revocations", SPAN = 7 * DAY;
const REASONS = ["TokenReuse", "AdminBlock", "SecurityReset", "UserDeleted", "CredentialsChanged", "SessionLimit", "UserRevokedAll", "UserLogout"];

export const head = (query) => [
  h("h1", {}, "Revocations"),
  filters(query, SPAN, textFilter("User", "userId", query, "phone or id"), textFilter("Actor", "actorId", query),
    field("Reason", choice("reason", { "": "Any", ...Object.fromEntries(REASONS.map((reason) => [reason, reason])) }, query.reason)),
    textFilter("Session", "sessionId", query)),
];

export async function body(query) {
  const filter = { ...query, ...periodOf(query, SPAN) };
  const legend = (reason, total) => h("a", { href: queryString({ ...query, from: filter.from, reason }) }, reasonTag(reason), " ", total);
  const accounts = async () => [...new Set((await everyItem(newestFirst(PATH, filter, 1000))).map((r) => r.userId))].map((userId) => ({ userId }));
  return [
    card(zoned("Over time"), await chartOf(PATH, filter, { noun: "revocation", key: "revokedReason", legend })),
    card("Newest first", await pagedTable(newestFirst(PATH, filter), [zoned("Time"), "Reason", "User", "Session", "Ended by", "Comment", "Trace"], (r) => [
      timeTag(r.occurredAt), reasonTag(r.revokedReason), userLink(r.userId, r.occurredAt), short(r.familyId),
      !r.revokedByUserId ? "the service" : r.clientId ? ["admin ", adminLink(r.revokedByUserId)] : "the user", foreign(r.comment), trace(r.traceId),
    ])),
    card("Act on all these accounts", handover(accounts)),
  ];
}
