// The steps from which the desk's jobs are made.
import { changeForm, done } from "./actions.js";
import { post, type Schemas } from "./api.js";
import { asker, type Wish } from "./ask.js";
import { field, h, note, type Child } from "./dom.js";
import { kept } from "./draft.js";
import { ACTIONS, type Action } from "./effects.js";

type Session = Schemas["State"]["sessions"][number];

export interface Caller {
  /** The job that is open, under which its draft is kept. */
  job: string;
  person: Schemas["User"];
  sessions: Session[];
  history: Schemas["TimelineEntry"][];
}

export const step = (title: string, why: Child, ...controls: Child[]) =>
  h("section", { class: "step" }, h("h3", {}, title), why && note(why), controls);

/** Makes a change that needs no approval. */
export const now = ({ job, person }: Caller, label: string, path: string, notice: string, form = () => ({}), ...more: Child[]) =>
  changeForm(job + path, label,
    (reason, key) => post(`/users/${person.id}${path}`, { ...form(), reason }, key).then(() => done(notice)), more);

function askWith(keptAs: string, label: string, wishOf: () => Wish, ...fields: Child[]): Child {
  const { shown, show, changed } = asker(keptAs, wishOf);
  function submit(event: Event) {
    event.preventDefault();
    show();
  }
  return [h("form", { class: "change", oninput: changed, onsubmit: submit }, fields, h("button", {}, `${label}…`)), shown];
}

/** Offers one that does. */
export const ask = ({ job, person }: Caller, action: Action, sessionId?: string) =>
  askWith(`${job}/${action}${sessionId ?? ""}`, ACTIONS[action], () => ({ action, accounts: [{ userId: person.id, sessionId }] }));

/** Offers a job of several steps as one request, which the service carries out in a safe order. */
export function askForPlan({ job, person }: Caller, label: string, undoSince?: string): Child {
  const number = kept(`${job}/number`, h("input", { name: "phoneNumber", type: "tel", autocomplete: "off" }));
  const box = (step: Action) => kept(`${job}/${step}`, h("input", { name: step, type: "checkbox" }));
  const reset = box("reset"), reopen = box("reopen"), unblock = box("unblock");
  const isClosed = person.status === "Archived";
  function wishOf(): Wish {
    const phoneNumber = number.value.trim() || undefined;
    const wanted = {
      move: phoneNumber, undo: undoSince, reset: !undoSince && reset.checked, reopen: isClosed && reopen.checked,
      unblock: person.blocked && unblock.checked,
    };
    const [action, ...also] = Object.entries(wanted).flatMap(([step, is]) => (is ? [step as Action] : []));
    if (!action) throw new Error("There is nothing to ask for yet. Type the new number, or tick a step.");
    return { action, also, phoneNumber, accounts: [{ userId: person.id, undoSince }] };
  }
  const option = (control: Child, words: string) => h("label", { class: "option" }, control, words);
  return askWith(job, label, wishOf, field("New number, if the old one is gone for good", number),
    !undoSince && option(reset, "Reset every way of signing in, if they have none left or the phone’s holder may have set one"),
    isClosed && option(reopen, undoSince ? "Reopen it, even if it was not they who closed it" : "Reopen it afterwards"),
    person.blocked && option(unblock, "Unblock it afterwards"));
}

export const block = (c: Caller, why: string) => !c.person.blocked &&
  step("Block the account now", [why, c.person.status === "Archived" && " It is closed, but an undo or a reopening would open it."],
    now(c, "Block", "/block", "The account is blocked, and every session has ended."));

export function endSessions(c: Caller, why: string) {
  const nameOf = ({ id, device }: Session) =>
    `${device.clientId ?? device.platform ?? ""} ${id.slice(0, 8)} ${device.ipAddress ?? ""}${device.bound ? ", bound to a key" : ""}`;
  // If the device that was chosen has gone since, nothing is chosen.
  const which = kept(`${c.job}/device`, h("select", { required: true }, h("option", { value: "all" }, "Every device"),
    c.sessions.map((s) => h("option", { value: s.familyId }, nameOf(s)))));
  const form = () => (which.value === "all" ? {} : { sessionId: which.value, followRotation: true });
  return step("End sessions", why,
    c.sessions.length > 0 ? now(c, "End", "/sessions/revoke", "That has been signed out.", form, field("Of", which))
      : note("There are none."));
}
