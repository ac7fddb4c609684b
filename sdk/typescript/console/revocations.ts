import { everyItem, queryString, type Query, type Schemas } from "./api.js";
import { handle } from "./actions.js";
import { chartOf } from "./chart.js";
import { card, choice, field, fill, foreign, h, type Child } from "./dom.js";
import { filters, periodOf, textFilter } from "./filters.js";
import { newestFirst, pagedTable } from "./paged.js";
import { may } from "./session.js";
import { DAY, timeTag, zoned } from "./time.js";
import { adminOf, reasonTag, short, termLink, trace, userLink } from "./values.js";
import { actOnMany } from "./wave.js";

type Revocation = Schemas["Revocation"];

const PATH = "/ledger/revocations", SPAN = 7 * DAY;
const REASONS: NonNullable<Schemas["RevokedReason"]>[] = [
  "TokenReuse", "Disowned", "AdminBlock", "SecurityReset", "UserDeleted", "CredentialsChanged", "SessionLimit", "RulesTightened",
  "UserRevokedAll",
  "UserLogout",
];

export const head = (query: Query) => [
  h("h1", {}, "Revocations"),
  filters(query, SPAN, textFilter("User", "userId", query, "phone or id"), textFilter("Actor", "actorId", query),
    field("Reason", choice("reason", { "": "Any", ...Object.fromEntries(REASONS.map((reason) => [reason, reason])) }, query.reason)),
    textFilter("Session", "sessionId", query)),
];

/** Names a session rather than "the user", since an intruder may have held it. */
function endedBy({ revokedByUserId, clientId, actor, origin }: Revocation): Child {
  if (revokedByUserId && clientId) return adminOf(actor ?? { kind: "admin", id: revokedByUserId, clientId });
  const who = !revokedByUserId ? "the service" : origin?.sessionId ? ["session ", short(origin.sessionId)] : "one of its sessions";
  return [who, h("small", {}, termLink("ipAddress", origin?.ipAddress))];
}

export async function body(query: Query) {
  const filter = { ...query, ...periodOf(query, SPAN) }, many = h("div");
  const legend = (reason: string, total: string) =>
    h("a", { href: queryString({ ...query, from: filter.from, reason }) }, reasonTag(reason), " ", total);
  async function gather() {
    const ids = new Set((await everyItem(newestFirst<Revocation>(PATH, filter, 1000))).map((r) => r.userId));
    fill(many, actOnMany(() => [...ids].map((userId) => ({ userId }))).element);
  }
  fill(many, h("button", { onclick: handle(gather) }, "Choose an action"));
  const headings = [zoned("Time"), "Reason", "User", "Session", "Ended by", "Comment", "Trace"];
  return [
    card(zoned("Over time"), await chartOf(PATH, filter, "revocation", legend)),
    card("Newest first", await pagedTable(newestFirst<Revocation>(PATH, filter), headings, (r) => [
      timeTag(r.occurredAt), reasonTag(r.revokedReason ?? ""), userLink(r.userId, r.occurredAt), short(r.familyId), endedBy(r),
      foreign(r.comment), trace(r.traceId),
    ])),
    may("contain") && card("Act on all these accounts", many),
  ];
}
