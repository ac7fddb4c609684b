import { changeForm, done } from "./actions.js";
import { everyItem, get, href, post, type Page, type Query, type Schemas } from "./api.js";
import { denialsOf, denyCard } from "./denials.js";
import { card, foreign, h, list, note, number, tag, type Child } from "./dom.js";
import { newestFirst, pagedTable } from "./paged.js";
import { isMe, may } from "./session.js";
import { timeTag, zoned } from "./time.js";
import { personOf, termLink, userLink, whereIs } from "./values.js";
import { waveOf } from "./wave.js";

type Finding = Schemas["Finding"];

const sourceOf = ({ source, staff, clientId, location }: Finding): Child => [
  staff && personOf(staff), clientId && ["Client ", foreign(clientId)],
  termLink("ipAddress", source.ipAddress), termLink("deviceId", source.deviceId), whereIs(location),
];

const statusOf = (f: Finding): Child => [tag(f.status === "Open" ? "bad" : "good", f.status), " ", foreign(f.note)];

async function listOf(status: Finding["status"]) {
  return card(status,
    await pagedTable(newestFirst<Finding>("/findings", { status }), ["What", "Source", "Accounts", zoned("First seen"), "Note"],
    (f) => [h("a", { href: href(`/findings/${f.id}`) }, f.summary), sourceOf(f), !f.staff && number(f.accounts),
      timeTag(f.firstSeenAt ?? f.raisedAt),
      foreign(f.note)]));
}

/** Those that are open, for a supervisor. */
export async function staffFindings(): Promise<Child> {
  const open = await Promise.all(["StaffReading", "StaffBlocking"].map((rule) =>
    everyItem(newestFirst<Finding>("/findings", { rule, status: "Open" }))));
  return open.flat().length > 0 && card("Findings about staff", list(open.flat().map((f) => [
    tag("bad", "Open"), " ", h("a", { href: href(`/findings/${f.id}`) }, f.summary), ": ", sourceOf(f), ", ", timeTag(f.raisedAt),
  ])));
}

async function whatTheSourceDid(f: Finding): Promise<Child> {
  const accounts = await everyItem((cursor) => get<Page<Schemas["Match"]>>(`/findings/${f.id}/accounts`, { cursor, limit: 1000 }));
  const source = f.source.deviceId ?? f.source.ipAddress;
  return [
    source && await denialsOf(f.source),
    f.unknownNumbers && note("The source has guessed at numbers that have no account. Those are not listed."),
    note("Untick whoever is innocent, as people who only share an address are. The source’s own page has every account that it touched."),
    await waveOf(source ?? f.id, accounts), source && denyCard(f.source),
  ];
}

/** A client has no address or device to deny or search for, and no sign-ins to undo. */
const whomItAsked = async ({ id, clientId }: Finding) => card("The accounts whose owners did not ask",
  note(clientId === "pin-console" ? "Staff tried to verify a caller, who may have posed as the owner. " : "",
    "Each account’s history shows what was asked for."),
  await pagedTable((cursor) => get<Page<Schemas["Match"]>>(`/findings/${id}/accounts`, { cursor }), ["User", zoned("Reported")],
    (m) => [userLink(m.userId, m.firstSeenAt), timeTag(m.firstSeenAt)]));

const whatTheyDid = ({ rule, raisedAt }: Finding, actorId: string) => card("What they did",
  h("p", {}, "It was raised at ", timeTag(raisedAt), ". ",
    h("a", { href: href("/admin-actions", { actorId, kind: rule === "StaffReading" ? "read" : "change" }) }, "The audit"),
    " has each account. ",
    may("supervise") && [h("a", { href: href("/staff") }, "Staff"), " lets you end their session."]));

export async function body(_: Query, id: string): Promise<Child> {
  if (!id) return [h("h1", {}, "Findings"), await listOf("Open"), await listOf("Closed")];
  const path = `/findings/${id}`, f = await get<Finding>(path), mayClose = f.staff ? may("supervise") && !isMe(f.staff) : may("contain");
  const close = (text: string, key: string) => post(`${path}/close`, { note: text }, key).then(() => done("The finding is closed."));
  return [
    h("h1", {}, f.summary), h("p", { class: "facts" }, h("span", {}, statusOf(f)), h("span", {}, sourceOf(f))),
    f.staff ? whatTheyDid(f, f.staff.id) : f.by === "client" ? await whomItAsked(f) : await whatTheSourceDid(f),
    mayClose && f.status === "Open" && card("Close the finding", changeForm("close", "Close", close)),
  ];
}
