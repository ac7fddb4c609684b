// The job for a caller who says that someone else was in their account.
import type { Schemas } from "./api.js";
import { count, fill, foreign, h, note, type Child } from "./dom.js";
import { kept, remember } from "./draft.js";
import { askForPlan, block, endSessions, step, type Caller } from "./steps.js";
import { DAY, timeTag } from "./time.js";
import { placeOf, short } from "./values.js";

type Entry = Schemas["TimelineEntry"];

const ARRIVALS = 30;

const isMove = (e: Entry) => e.type === "PhoneChangedEvent";
const isBySession = ({ actor }: Entry) => actor.kind === "user" || actor.kind === "anonymous";
const isArrival = (e: Entry) =>
  e.type === "UserSignedInEvent" || e.mark === "moved" || e.elsewhere === true || (e.mark === "changed" && isBySession(e));

/** Works out whose SMS codes the intruder had. A number is his if a session has chosen it since he came. */
function whoHadTheCodes(history: Entry[], first: Entry, ticked: Entry[]) {
  const since = history.filter((e) => e.revision >= first.revision), before = history.filter((e) => e.revision < first.revision);
  const isHis = (e: Entry) => ticked.includes(e) ||
    (e.type === "SteppedUpEvent" && ticked.some((his) => his.origin.ipAddress === e.origin.ipAddress));
  const hisCodes = since.filter((e) => e.codeSentTo && isHis(e));
  const wentToHim = (e: Entry) => {
    const move = since.findLast((earlier) => isMove(earlier) && earlier.revision < e.revision);
    return move && isBySession(move) && !before.some(({ codeSentTo }) => codeSentTo === e.codeSentTo);
  };
  const lastMove = since.findLast(isMove), earlierMove = before.findLast(isMove);
  return {
    ownersSMS: hisCodes.some((e) => !wentToHim(e)),
    hasHisNumber: lastMove && ticked.includes(lastMove),
    laterMoves: since.filter((e) => isMove(e) && isBySession(e) && !ticked.includes(e)),
    hisNumbers: [...new Set(hisCodes.map((e) => e.codeSentTo))].join(", "),
    earlierMove: earlierMove && isBySession(earlierMove) && Date.parse(first.occurredAt) - Date.parse(earlierMove.occurredAt) < 30 * DAY &&
      earlierMove,
  };
}

/** Finds the unticked sign-ins by SMS whose sessions did what is ticked, and the last one from an address that is ticked. */
function untickedSignIns(history: Entry[], ticked: Entry[]) {
  const all = history.filter((e) => e.type === "UserSignedInEvent" && e.codeSentTo && !ticked.includes(e));
  const near = all.findLast(({ origin }) => ticked.some((e) => e.origin.ipAddress === origin.ipAddress));
  const acted = ({ familyId }: Entry) => ticked.some((e) => (e.origin.sessionId ?? e.familyId)?.slice(0, 8) === familyId?.slice(0, 8));
  return { signIns: all.filter((e) => e === near || acted(e)), isFromHisAddress: near !== undefined };
}

function adviceOn(c: Caller, first: Entry, ticked: Entry[]): Child {
  const { ownersSMS, hasHisNumber, hisNumbers, laterMoves, earlierMove } = whoHadTheCodes(c.history, first, ticked);
  const { signIns, isFromHisAddress } = untickedSignIns(c.history, ticked);
  const unclear = "It is not clear whose SMS they receive, so they may sign in again.";
  const finding = earlierMove ? unclear
    : ownersSMS ? "Whoever did this received the owner’s SMS. Ending sessions or an undo would not keep them out: they would come back."
    : laterMoves.length > 0 ? unclear
    : hasHisNumber ? "The account’s number was chosen since, so they can sign in again until the undo has brought the owner’s back."
    : isFromHisAddress && unclear;
  const warning = (...words: Child[]) => h("p", { class: "verdict bad" }, words);
  const moved = (e: Entry) => ["The number was changed at ", timeTag(e.occurredAt), " (", foreign(e.comment), "). "];
  return [
    earlierMove && warning(moved(earlierMove), "If that was not the caller either, tick it, or the undo leaves it."),
    laterMoves.map((e) => warning(moved(e), "The undo takes that back too. ",
      hisNumbers && `Whoever did this received the SMS to ${hisNumbers}, so never choose those. `,
      `If it was the caller${hisNumbers && " and the number is another"}, type it below to keep it.`)),
    signIns.map((e) => warning("A sign-in by SMS at ", timeTag(e.occurredAt), " began that session, or came from the same address",
      ". If that sign-in was not the caller either, tick it.")),
    finding ? block(c, finding) || note(finding)
      : endSessions(c, `${signIns.length ? "If the caller made that sign-in, nothing" : "Nothing"} shows that they receive the ` +
        "owner’s SMS. But they may know the PIN or password, until the undo has cleared it."),
    step("Undo what they did", ["From ", timeTag(first.occurredAt), ", the first of those that are ticked. ",
      ownersSMS && "Unblock it only with a new number, or once the carrier has given the old one back."],
    askForPlan(c, "Undo an intruder’s changes", first.occurredAt)),
  ];
}

export function notMe(c: Caller): Child {
  const advice = h("div");
  const ticks = c.history.filter(isArrival)
    .map((e) => ({ e, box: kept(`${c.job}/${e.revision}`, h("input", { type: "checkbox" })) }));
  function update() {
    const ticked = ticks.filter(({ box }) => box.checked).map(({ e }) => e), [first] = ticked;
    fill(advice, first && adviceOn(c, first, ticked));
  }
  function changed() {
    remember(`${c.job}/preview`, "");
    update();
  }
  const lines = ticks.toReversed().map(({ e, box }) => h("label", { class: "tick", onchange: changed }, box,
    h("span", {}, timeTag(e.occurredAt), ` ${e.summary} `, e.mark === "changed" ? foreign(e.comment) : short(e.familyId)),
    h("span", {}, placeOf(e.origin))));
  const earlier = lines.slice(ARRIVALS);
  update();
  return [
    step("Tick all that was not the caller", "Go back to the first. An undo leaves whatever came before it.", lines.slice(0, ARRIVALS),
      earlier.length > 0 && h("details", { open: earlier.some((line) => line.querySelector(":checked")) },
        h("summary", {}, count(earlier.length, "earlier one")), earlier)),
    advice,
  ];
}
