import { handle, save } from "./actions.js";
import { get, getFile, queryString } from "./api.js";
import { card, count, foreign, h, row, table } from "./dom.js";
import { periodOf } from "./filters.js";
import { lanesOf } from "./lanes.js";
import { replayOf } from "./replay.js";
import { endOfSecond, fromURL, timeTag, zoned } from "./time.js";
import { adminLink, learnAgents, placeOf, reasonTag, short, termLink, trace } from "./values.js";

export const head = () => [];

export async function body(query, id) {
  const period = periodOf(query), at = fromURL("at", query.at), story = await get(`/cases/${id}`, period);
  await learnAgents(story.history.flatMap((e) => [e.device, e.origin]));
  document.title = `User ${id.slice(0, 8)} · PIN Identity console`;

  const from = Date.parse(story.figure.from), to = Date.parse(story.figure.to);
  const replay = replayOf(story, from, to, (shown) => {
    moveCursor(shown);
    rows.forEach((tr, i) => tr.classList.toggle("later", Date.parse(story.history[i].occurredAt) > Date.parse(shown)));
    if (shown !== story.at) history.replaceState(null, "", queryString({ ...query, at: shown }));
  });
  const { figure, moveCursor } = lanesOf(story.figure, from, to, replay.choose, query.session);
  const showFrom = (button, time) => replay.choose(time, () => {
    const back = h("button", { class: "link", onclick: () => button.focus() }, "Back to the history");
    replay.state.append(back);
    replay.state.scrollIntoView({ block: "center" });
    back.focus({ preventScroll: true });
  });
  const rows = story.history.map((e) => historyRow(e, showFrom));
  await replay.start(at ? endOfSecond(at) : (period.to ?? story.at));
  return [
    heading(story), verdict(story), card("Devices", figure, replay.controls, replay.state),
    card("History", table(["No.", zoned("Time"), "What", "Session", "From", "Note", "Trace"], h("tbody", { id: "history" }, rows))),
  ];
}

function heading({ userId, person }) {
  const name = `case-${userId.slice(0, 8)}`;
  const download = (id, label, file, ...source) => h("button", { id, onclick: handle(async () => save(file, await getFile(...source))) }, label);
  const facts = [
    person?.phoneNumber, termLink("email", person?.email), person?.status, person?.held && h("span", { class: "tag bad" }, "Legal hold"), h("code", {}, userId),
    h("a", { id: "looks", href: "/admin-actions" + queryString({ userId, kind: "any" }) }, "Who looked"),
  ];
  return h("div", { class: "heading" },
    h("div", {},
      h("h1", {}, person?.erased ? "Erased user" : foreign(person?.firstName) || "User"),
      h("p", { class: "muted facts" }, facts.filter(Boolean).map((fact) => h("span", {}, fact)))),
    h("p", { class: "controls" },
      download("report", "Case report", name + ".html", `/cases/${userId}/report`),
      download("case-file", "Signed case file", name + ".jsonl", "/ledger/export", { userId })));
}

function verdict({ verdict: { intact, events, findings, unproved }, history, limits }) {
  const marked = history.filter((e) => e.problem);
  const problems = [
    marked.map((e) => h("li", {}, h("a", { href: `#event-${e.revision}` }, `No. ${e.revision}`), ": ", e.problem)),
    findings.filter((f) => !marked.some((e) => e.problem === f.problem)).map((f) => h("li", {}, f.problem)),
  ];
  const good = intact && !marked.length;
  const open = unproved ? `. Not proved: ${unproved.join("; ")}` : "";
  return h("details", { id: "verdict", open: !good },
    h("summary", { class: good ? "verdict good" : "verdict bad" }, good ? `Record intact: ${count(events, "event")} verified${open}` : "Record NOT intact"),
    h("ul", { class: "findings" }, problems), h("ul", { class: "muted" }, limits.map((limit) => h("li", {}, limit))));
}

function historyRow(e, showFrom) {
  const time = h("button", { class: "link", title: "Show the account at this time", onclick: () => showFrom(time, e.occurredAt) }, timeTag(e.occurredAt));
  const what = [e.revokedReason ? ["Revoked ", reasonTag(e.revokedReason)] : e.summary, e.problem && h("strong", { class: "problem" }, e.problem)];
  const by = e.actor.kind === "admin" ? ["by admin ", adminLink(e.actor.id)] : e.actor.kind === "user" && e.origin.sessionId && ["by ", short(e.origin.sessionId)];
  return row([
    e.revision, time, h("td", { class: "what" }, what), [e.familyId && [e.device?.platform, " ", short(e.familyId)], h("small", { class: "by" }, by)],
    e.origin.recorded ? placeOf(e.origin) : h("span", { class: "muted" }, "not recorded"),
    [e.count > 1 && ["until ", timeTag(e.until)], e.type === "EmailChangedEvent" ? termLink("email", e.comment) : foreign(e.comment)], trace(e.traceId),
  ], { id: `event-${e.revision}`, class: [e.mark, e.problem && "broken"].filter(Boolean).join(" ") });
}
