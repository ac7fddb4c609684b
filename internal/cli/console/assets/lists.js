import { findUser, get, queryString, reporting } from "./api.js";
import { REASONS, revocationChart } from "./chart.js";
import { card, field, foreign, h, reasonTag, row, short, table, userLink } from "./dom.js";
import { DAY, HOUR, fromInput, iso, stepFor, timeTag, toInput } from "./time.js";

export async function revocationsView(view, query) {
  const to = query.to ? Date.parse(query.to) : Date.now();
  const from = query.from ? Date.parse(query.from) : to - 7 * DAY;
  const reasons = h("select", { name: "reason" },
    h("option", { value: "" }, "Any"), REASONS.map((reason) => h("option", { selected: reason === query.reason }, reason)));
  view.append(h("h1", {}, "Revocations"), filters(query, from, field("Reason", reasons), textFilter("Session", "sessionId", query)));

  const filter = { ...query, from: iso(from) }, step = stepFor(to - from, 180), start = Math.floor(from / step) * step;
  const counts = await get("/ledger/revocations/counts", { ...query, from: iso(start), to: iso(to), step: step / 1000 });
  view.append(
    card("Over time", revocationChart(counts.items, start, to, step, filter)),
    card("Newest first", await pagedTable("/ledger/revocations", filter, ["Time", "Reason", "User", "Device", "Ended by", "Comment", "Trace"], (r) => [
      timeTag(r.occurredAt), reasonTag(r.revokedReason), userLink(r.userId, r.occurredAt), short(r.familyId),
      !r.revokedByUserId ? "the service" : r.clientId ? ["admin ", actorLink(r.revokedByUserId)] : "the user", foreign(r.comment), short(r.traceId),
    ])),
  );
}

export async function adminActionsView(view, query) {
  view.append(h("h1", {}, "Admin actions"), filters(query, query.from));
  view.append(card("Newest first", await pagedTable("/ledger/admin-actions", query, ["Time", "Admin", "Operation", "User", "Result", "Comment", "Trace"], (a) => [
    timeTag(a.occurredAt), actorLink(a.adminUserId), a.operation, userLink(a.userId, a.occurredAt),
    a.refusal ?? (a.revokedSessionsCount ? `${a.revokedSessionsCount} revoked` : "done"), foreign(a.comment), short(a.traceId),
  ])));
}

const actorLink = (actorId) => h("a", { href: "/admin-actions" + queryString({ actorId }) }, short(actorId));

const textFilter = (label, name, query, placeholder = "id") =>
  field(label, h("input", { name, value: query[name], placeholder, autocomplete: "off" }));

// filters puts its values into the URL. A phone number goes there as its user's id.
function filters(query, from, ...more) {
  const apply = reporting(async (event) => {
    const values = Object.fromEntries([...new FormData(event.target)].map(([name, value]) => [name, value.trim()]));
    location.assign(queryString({
      ...values, from: fromInput(values.from), to: fromInput(values.to), userId: values.userId && (await findUser(values.userId)),
    }));
  });
  const last = (label, span) => h("a", { href: queryString({ ...query, from: iso(Date.now() - span), to: "" }) }, label);
  return h("form", { class: "card filters", "aria-label": "Filters", onsubmit: apply },
    field("From", h("input", { type: "datetime-local", name: "from", step: 1, value: toInput(from) })),
    field("To", h("input", { type: "datetime-local", name: "to", step: 1, value: toInput(query.to) })),
    textFilter("User", "userId", query, "phone or id"), textFilter("Actor", "actorId", query), more,
    h("button", { class: "primary" }, "Apply"),
    h("p", { class: "presets" }, "Last ", last("hour", HOUR), last("day", DAY), last("week", 7 * DAY), last("30 days", 30 * DAY), last("year", 365 * DAY),
      h("a", { href: location.pathname }, "Clear all")));
}

async function pagedTable(path, filter, headings, cells) {
  const body = h("tbody"), more = h("button", { onclick: reporting(load) }, "Show more");
  let cursor;
  async function load() {
    const page = await get(path, { ...filter, order: "newest", limit: 50, cursor });
    body.append(...page.items.map((item) => row(cells(item))));
    cursor = page.nextCursor;
    more.hidden = !cursor;
  }
  await load();
  return body.children.length ? [table(headings, body), more] : h("p", { class: "muted" }, "Nothing matches these filters.");
}
