// The top of a person's page: what happened in plain words, what protects the account, and what to do for a caller.
import { get, type Page, type Schemas } from "./api.js";
import { verifyCard } from "./caller.js";
import { card, count, fill, foreign, h, list, note, tag, type Child } from "./dom.js";
import { recall, remember } from "./draft.js";
import { jobsAllowed } from "./jobs.js";
import { openRequests } from "./requests.js";
import { may } from "./session.js";
import type { Caller } from "./steps.js";
import { DAY, timeTag, zoned } from "./time.js";
import { adminOf, learnAgents } from "./values.js";

type Entry = Schemas["TimelineEntry"];

const LINES = 8;

const STAFF_DID: Partial<Record<string, string>> = {
  "revoke-sessions": "Sessions were ended", "block-user": "It was blocked", "unblock-user": "It was unblocked",
  "unlock-user": "It was unlocked", "reset-security": "Its ways of signing in were reset", "change-phone": "It was moved to another number",
  "archive-user": "It was closed", "reopen-user": "It was reopened", "end-probation": "A new device was trusted",
  "hold-user": "A legal hold was placed", "release-hold": "A legal hold was released",
  "verify-caller": "A caller’s verification was asked for",
};

function inPlainWords(e: Entry): Child {
  const from = e.origin.ipAddress && [" from ", foreign([e.origin.location?.city, e.origin.ipAddress].filter(Boolean).join(", "))];
  if (e.revokedReason === "TokenReuse") return "A session had been copied, so the service ended it";
  if (e.type === "DeviceDisownedEvent") return [h("b", {}, "“This wasn’t me”"), ": ", e.summary, from];
  if (e.approvalId && e.summary.endsWith("did not ask for it")) return [h("b", {}, e.summary), " ", foreign(e.comment)];
  if (e.undoSince) return ["What was changed since ", timeTag(e.undoSince), " was undone by ", adminOf(e.actor)];
  if (e.mark === "admin") return [STAFF_DID[e.operation ?? ""] ?? e.summary, " by ", adminOf(e.actor)];
  if (e.status === "Archived" && e.actor.kind === "user") return [h("b", {}, "The account was closed from one of its sessions"), from];
  if (e.mark === "lockout") return "Too many wrong guesses locked sign-in for a while";
  if (e.mark === "changed" || e.elsewhere) {
    return e.actor.kind !== "admin" && [h("b", {}, e.summary), e.comment && [" (", foreign(e.comment), ")"], from,
      e.elsewhere && ", which is not where its session is"];
  }
  if (e.mark === "moved") return e.newDevice && ["A session turned up on another device", from];
  return e.newDevice && [e.summary, ", as a new device,", from];
}

function whatHappened({ history, at }: Schemas["Case"]): Child {
  const recent = history.filter((e) => Date.parse(at) - Date.parse(e.occurredAt) < 30 * DAY);
  const told = recent.filter(inPlainWords), failed = recent.reduce((sum, e) => sum + (e.attempts ?? 0), 0);
  const copies = recent.filter((e) => e.type === "ShownWithoutKeyEvent").length; // as lines, they could crowd out the changes
  const lines = told.slice(-LINES).reverse().map((e) => [h("span", { class: "muted" }, timeTag(e.occurredAt)), " ", inPlainWords(e)]);
  return [
    lines.length ? list(lines) : note("No new device, and no change."),
    note(told.length > LINES && `${told.length - LINES} more are in the history below. `,
      copies > 0 && `A bound token was shown without its key ${count(copies, "time")}. `,
      failed > 0 && `${count(failed, "sign-in")} failed.`),
  ];
}

function whatProtects(person: Caller["person"], sessions: Caller["sessions"]): Child {
  const { hasPinCode, hasPassword, hasPasskey, hasTotp, strongSignInEnabled, lockoutUntil, status, blocked } = person;
  const factors = [hasPinCode && "a PIN", hasPassword && "a password", hasPasskey && "a passkey", hasTotp && "an authenticator app"];
  const untrusted = sessions.filter((s) => s.onProbation).length, bound = sessions.filter((s) => s.device.bound).length;
  return [
    h("p", {}, status === "Blocked" || status === "Archived"
      ? [tag("good", "Nobody can sign in"), ` It is ${status === "Blocked" ? "blocked" : blocked ? "closed and blocked" : "closed"}.`]
      : strongSignInEnabled ? [tag("good", "Strong sign-in"), " The SIM alone does not open it."]
      : [tag("bad", "Open to the SIM"), " Whoever receives this number’s SMS can sign in."]),
    list([
      `It has ${factors.filter(Boolean).join(", ") || "no PIN, password or other factor"}.`,
      lockoutUntil && ["New devices are locked out until ", timeTag(lockoutUntil), "."],
      [count(sessions.length, "session"), " now", untrusted > 0 && `, ${untrusted} on probation`,
        bound > 0 && `, ${bound} bound to a key`, "."],
    ]),
  ];
}

export async function desk(story: Schemas["Case"], person: Schemas["User"]): Promise<Child> {
  const [{ sessions }, requests] = await Promise.all([
    get<Schemas["State"]>(`/ledger/users/${story.userId}/state`), get<Page<Schemas["Request"]>>("/requests", { userId: story.userId }),
  ]);
  await learnAgents(sessions.map((s) => s.device));
  const shown = h("div", { id: "job" }), jobs = jobsAllowed();
  const buttons = Object.keys(jobs).map((label) => h("button", { onclick: () => choose(label) }, label));
  function choose(label: string) {
    for (const button of buttons) button.ariaPressed = String(button.textContent === label);
    remember("job", label);
    fill(shown, jobs[label]?.({ job: label, person, sessions, history: story.history }));
  }
  choose(recall("job") ?? "");
  return h("div", { id: "desk" }, openRequests(requests.items),
    h("div", { class: "pair" }, card(zoned("The last 30 days"), whatHappened(story)),
      card("What protects the account", whatProtects(person, sessions))),
    may("help") && verifyCard(story),
    buttons.length > 0 && card("What is needed?", h("div", { class: "controls" }, buttons), shown));
}
