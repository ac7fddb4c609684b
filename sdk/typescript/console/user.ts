import { get, href, queryString, type Query, type Schemas } from "./api.js";
import { desk } from "./desk.js";
import { card, count, foreign, h, list, row, table, tag, type Child } from "./dom.js";
import { downloadForm } from "./downloads.js";
import { recall, remember } from "./draft.js";
import { periodOf } from "./filters.js";
import { lanesOf } from "./lanes.js";
import { replayOf } from "./replay.js";
import { may } from "./session.js";
import { endOfSecond, fromURL, timeTag, zoned } from "./time.js";
import { adminOf, learnAgents, placeOf, reasonTag, short, termLink, trace } from "./values.js";

type Case = Schemas["Case"];
type ShowFrom = (button: HTMLElement, time: string) => void;

const HEADINGS = ["No.", zoned("Time"), "What", "Session", "From", "Note", "Trace"];

export async function body(query: Query, id: string) {
  const period = periodOf(query), at = fromURL("at", query.at), story = await get<Case>(`/ledger/users/${id}/case`, period);
  await learnAgents(story.history.flatMap((e) => [e.device, e.origin]));
  document.title = `User ${id.slice(0, 8)} · PIN Identity console`;

  const replay = replayOf(story, query.session, (shown) => {
    moveCursor(shown);
    story.history.forEach((e, i) => rows[i]?.classList.toggle("later", Date.parse(e.occurredAt) > Date.parse(shown)));
    if (shown !== story.at) history.replaceState(null, "", queryString({ ...query, at: shown }));
  });
  const { figure, moveCursor } = lanesOf(story.figure, replay.choose, query.session);
  const showFrom: ShowFrom = (button, time) => replay.choose(time, () => {
    const back = h("button", { class: "link", onclick: () => button.focus() }, "Back to the history");
    replay.state.append(back);
    replay.state.scrollIntoView({ block: "center" });
    back.focus({ preventScroll: true });
  });
  const rows = story.history.map((e) => historyRow(e, showFrom));
  await replay.start(at ? endOfSecond(at) : (period.to ?? story.at));
  const files = caseFiles(story);
  return [
    heading(story, files), may("search") && files, verdict(story), story.person && !story.person.erased && await desk(story, story.person),
    card("Devices", figure, replay.controls, replay.state), card("History", table(HEADINGS, h("tbody", { id: "history" }, rows))),
  ];
}

function caseFiles({ userId }: Case) {
  const name = `case-${userId.slice(0, 8)}`;
  return h("div", { id: "files", hidden: !recall("files") }, card("Export the case", downloadForm(userId,
    { id: "report", label: "Case report", name: name + ".html", path: `/ledger/users/${userId}/report` },
    { id: "case-file", label: "Signed case file", name: name + ".jsonl", path: `/ledger/export?userId=${userId}` })));
}

function heading({ userId, person }: Case, files: HTMLElement) {
  function toggle() {
    files.hidden = !files.hidden;
    remember("files", files.hidden ? "" : "open");
  }
  const facts: Child[] = [
    person?.phoneNumber, termLink("email", person?.email), person?.status?.replace("Archived", "Closed"),
    person?.held && tag("bad", "Legal hold"), h("code", {}, userId),
    may("audit") && h("a", { id: "looks", href: href("/admin-actions", { userId, kind: "any" }) }, "Who looked"),
  ];
  return h("div", { class: "heading" },
    h("div", {},
      h("h1", {}, person?.erased ? "Erased user" : foreign(person?.firstName ?? "User")),
      h("p", { class: "muted facts" }, facts.filter(Boolean).map((fact) => h("span", {}, fact)))),
    may("search") && h("button", { id: "export-case", onclick: toggle }, "Export the case…"));
}

function verdict({ verdict: { intact, events, findings, checkpoint, unproved = [] }, history, limits }: Case) {
  const marked = history.filter((e) => e.problem), good = intact && !marked.length;
  const [tone, words] = !good ? ["bad", "Record NOT intact"]
    : checkpoint?.origin ? ["good", `Record intact: ${count(events, "event")} checked`]
    : ["Waiting", "No edit found, but there is no checkpoint"];
  return h("details", { id: "verdict", open: !good },
    h("summary", {}, h("span", { class: `verdict ${tone}` }, words), h("span", { class: "muted" }, " What this does not prove")),
    h("div", { class: "findings" }, list([
      ...marked.map((e) => [h("a", { href: `#event-${e.revision}` }, `No. ${e.revision}`), ": ", e.problem]),
      ...findings.filter((f) => !marked.some((e) => e.problem === f.problem)).map((f) => f.problem),
    ])),
    h("div", { class: "muted" }, list([...unproved.map((what) => `Not proved: ${what}.`), ...limits])));
}

function historyRow(e: Schemas["TimelineEntry"], showFrom: ShowFrom) {
  const time: HTMLElement =
    h("button", { class: "link", title: "Show the account at this time", onclick: () => showFrom(time, e.occurredAt) },
      timeTag(e.occurredAt));
  const what = h("td", { class: "what" }, e.revokedReason ? ["Revoked ", reasonTag(e.revokedReason)] : e.summary,
    e.elsewhere && h("small", {}, "From another address than its session’s"), e.problem && h("strong", { class: "problem" }, e.problem));
  const by = e.actor.kind === "admin" ? ["by ", adminOf(e.actor)] : e.actor.kind === "user" && e.origin.sessionId &&
    ["by ", short(e.origin.sessionId)];
  return row(HEADINGS, [
    e.revision, time, what, [e.familyId && [e.device?.platform, " ", short(e.familyId)], by && h("small", {}, by)],
    e.origin.recorded ? placeOf(e.origin) : h("span", { class: "muted" }, "not recorded"),
    [(e.count ?? 0) > 1 && e.until && ["until ", timeTag(e.until)],
      e.type === "EmailChangedEvent" ? termLink("email", e.comment) : foreign(e.comment),
      e.approvalId && e.until && h("small", {}, "Valid until ", timeTag(e.until))],
    trace(e.traceId),
  ], { id: `event-${e.revision}`, class: [e.mark, e.problem && "broken"].filter(Boolean).join(" ") });
}
