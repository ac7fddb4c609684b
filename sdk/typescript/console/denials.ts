import { attempt, changeForm, done, handle } from "./actions.js";
import { everyItem, get, post, remove, type Page, type Schemas } from "./api.js";
import { askForm } from "./ask.js";
import { card, choice, count, field, fill, foreign, h, note, type Child } from "./dom.js";
import { kept, recall, remember } from "./draft.js";
import { pagedTable } from "./paged.js";
import { may } from "./session.js";
import { timeTag, zoned } from "./time.js";
import { termLink } from "./values.js";

type Source = Schemas["Source"];

const LENGTHS = { 3600: "An hour", 86_400: "A day", 604_800: "A week", 2_592_000: "30 days" };

export const sourceOf = ({ ipAddress, deviceId }: Source): Child => [termLink("ipAddress", ipAddress), termLink("deviceId", deviceId)];

export const reachWords = ({ accounts, activeSessions }: Schemas["Reach"]) =>
  `It has touched ${count(accounts, "account")}, and has ${count(activeSessions, "session")} now. Nobody there could sign in or refresh.`;

const pagesOf = (source: Source = {}) => (cursor?: string) => get<Page<Schemas["Denial"]>>("/denials", { ...source, cursor, limit: 100 });

/** Shows the entries that touch a source. One of a network may cover only a part of it, so each says what it names. */
export async function denialsOf(source: Source): Promise<Child> {
  return (await everyItem(pagesOf(source))).map((d) => h("p", { class: "verdict bad denied" },
    "Denied: ", sourceOf(d), ", until ", timeTag(d.until), ". ", foreign(d.reason)));
}

export function denyCard(source: Source) {
  async function look() {
    const reach = await post<Schemas["Reach"]>("/denials/preview", source);
    const length = kept("deny/length", choice("seconds", LENGTHS, "86400"));
    const ban = () => ({ ...source, seconds: Number(length.value) });
    const deny = (reason: string, key: string) => post("/denials", { ...ban(), reason }, key).then(() => {
      remember("deny", "");
      done("The source is denied.");
    });
    fill(shown, note(reachWords(reach)), reach.needsApproval
      ? [note("With your other denials, that reaches so far that a supervisor must approve it."),
        askForm("deny", "Ask for approval", () => [{ action: "deny", denial: ban() }], field("For", length))]
      : changeForm("deny", "Deny", deny, field("For", length)));
    remember("deny", "open");
  }
  const shown: HTMLElement = h("div", {}, h("button", { id: "deny", onclick: handle(look) }, "See whom that would touch"));
  if (recall("deny")) attempt(look);
  return may("contain") && card("Deny the source", shown);
}

export async function body() {
  const lift = (id: string) =>
    changeForm(id, "Lift", (reason, key) => remove(`/denials/${id}`, { reason }, key).then(() => done("It is lifted.")));
  const entries = await pagedTable(pagesOf(), ["Source", zoned("Until"), "Reason", "Lift"],
    (d) => [sourceOf(d), timeTag(d.until), foreign(d.reason), may("contain") && lift(d.id)],
    "Nothing is denied. A finding’s page, or an address’s or a device’s, can add to the list.");
  return [h("h1", {}, "Deny list"), card("In force, the oldest first", entries)];
}
