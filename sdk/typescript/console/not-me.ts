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
  const wentToHim = (e: Entry) => {
    const move = since.findLast((earlier) => isMove(earlier) && earlier.revision < e.revision);
    return move && isBySession(move) && !before.some(({ codeSentTo }) => codeSentTo === e.codeSentTo);
  };
  const lastMove = since.findLast(isMove), earlierMove = before.findLast(isMove);
  return {
    ownersSMS: since.some((e) => e.codeSentTo && isHis(e) && !wentToHim(e)),
    hasHisNumber: lastMove !== undefined && isBySession(lastMove),
    untickedMove: earlierMove && isBySession(earlierMove) && Date.parse(first.occurredAt) - Date.parse(earlierMove.occurredAt) < 30 * DAY &&
      earlierMove,
  };
}

function adviceOn(c: Caller, first: Entry, ticked: Entry[]): Child {
  const { ownersSMS, hasHisNumber, untickedMove } = whoHadTheCodes(c.history, first, ticked);
  const finding = untickedMove ? "The number was changed before the first that is ticked, so it is not clear whose SMS they receive."
    : ownersSMS ? "Whoever did this received the owner’s SMS. Ending sessions or an undo would not keep them out: they would come back."
    : hasHisNumber ? "The account’s number was chosen since, so they can sign in again until the undo has brought the owner’s back."
    : undefined;
  return [
    untickedMove && h("p", { class: "verdict bad" }, "The number was changed at ", timeTag(untickedMove.occurredAt), " (",
      foreign(untickedMove.comment), "). If that was not the caller either, tick it, or the undo leaves it."),
    finding ? block(c, finding) || note(finding)
      : endSessions(c,
        "Nothing shows that they receive the owner’s SMS. But they may know the PIN or password, until the undo has cleared it."),
    step("Undo what they did", ["From ", timeTag(first.occurredAt), ", the first of those that are ticked. ",
      ownersSMS && "Let it open only with a new number, or once the carrier has given the old one back."],
    askForPlan(c, { name: "undo", label: "Undo an intruder’s changes", undoSince: first.occurredAt })),
  ];
}

export function notMe(c: Caller): Child {
  const advice = h("div");
  const ticks = c.history.filter(isArrival).map((e) => ({ e, box: kept(`tick ${e.revision}`, h("input", { type: "checkbox" })) }));
  function update() {
    const ticked = ticks.filter(({ box }) => box.checked).map(({ e }) => e), [first] = ticked;
    fill(advice, first && adviceOn(c, first, ticked));
  }
  function changed() {
    remember("preview undo", "");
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
