import { changeForm, done } from "./actions.js";
import { everyItem, get, href, post, type Page, type Query, type Schemas } from "./api.js";
import { denyCard } from "./denials.js";
import { card, foreign, h, note, number, tag, type Child } from "./dom.js";
import { newestFirst, pagedTable } from "./paged.js";
import { may } from "./session.js";
import { timeTag, zoned } from "./time.js";
import { termLink, whereIs } from "./values.js";
import { waveOf } from "./wave.js";

type Finding = Schemas["Finding"];

const sourceOf = ({ source, location }: Finding): Child =>
  [termLink("ipAddress", source.ipAddress), termLink("deviceId", source.deviceId), whereIs(location)];

const statusOf = (f: Finding): Child => [tag(f.status === "Open" ? "bad" : "good", f.status), " ", foreign(f.note)];

async function listOf(status: Finding["status"]) {
  return card(status,
    await pagedTable(newestFirst<Finding>("/findings", { status }), ["What", "Source", "Accounts", zoned("First seen"), "Note"],
    (f) => [h("a", { href: href(`/findings/${f.id}`) }, f.summary), sourceOf(f), number(f.accounts), timeTag(f.firstSeenAt ?? f.raisedAt),
      foreign(f.note)]));
}

export async function body(_: Query, id: string): Promise<Child> {
  if (!id) return [h("h1", {}, "Findings"), await listOf("Open"), await listOf("Closed")];
  const path = `/findings/${id}`, f = await get<Finding>(path), { ipAddress, deviceId } = f.source;
  const accounts = await everyItem((cursor) => get<Page<Schemas["Match"]>>(`${path}/accounts`, { cursor, limit: 1000 }));
  const close = (text: string, key: string) => post(`${path}/close`, { note: text }, key).then(() => done("The finding is closed."));
  return [
    h("h1", {}, f.summary), h("p", { class: "facts" }, h("span", {}, statusOf(f)), h("span", {}, sourceOf(f))),
    f.unknownNumbers && note("The source has guessed at numbers that have no account. Those are not listed."),
    note("Untick whoever is innocent, as people who only share an address are. The source’s own page has every account that it touched."),
    await waveOf(deviceId ?? ipAddress ?? id, accounts), (deviceId ?? ipAddress) && denyCard(f.source),
    may("contain") && f.status === "Open" && card("Close the finding", changeForm("Close", close)),
  ];
}
