// The top of a person's page: what happened in plain words, what protects the account, and what to do for a caller.
import { get, type Schemas } from "./api.js";
import { card, count, fill, foreign, h, list, note, tag, type Child } from "./dom.js";
import { jobsFor, type Caller } from "./jobs.js";
import { DAY, timeTag, zoned } from "./time.js";
import { adminOf, learnAgents } from "./values.js";

type Entry = Schemas["TimelineEntry"];

const LINES = 8;

const STAFF_DID: Partial<Record<string, string>> = {
  "revoke-sessions": "Sessions were ended", "block-user": "It was blocked", "unblock-user": "It was unblocked",
  "unlock-user": "It was unlocked", "reset-security": "Its ways of signing in were reset", "change-phone": "It was moved to another number",
};

function inPlainWords(e: Entry): Child {
  const from = e.origin.ipAddress && [" from ", foreign([e.origin.location?.city, e.origin.ipAddress].filter(Boolean).join(", "))];
  if (e.revokedReason === "TokenReuse") return "A session had been copied, so the service ended it";
  if (e.type === "DeviceDisownedEvent") return [h("b", {}, "“This wasn’t me”"), ": ", e.summary, from];
  if (e.mark === "admin") return [STAFF_DID[/^Admin: ([a-z-]+)/.exec(e.summary)?.[1] ?? ""] ?? e.summary, " by ", adminOf(e.actor)];
  if (e.mark === "lockout") return "Too many wrong guesses locked sign-in for a while";
  if (e.mark === "changed" || e.elsewhere) {
    return e.actor.kind !== "admin" && [h("b", {}, e.summary), e.comment && [" (", foreign(e.comment), ")"], from,
      e.elsewhere && ", which is not where its session is"];
  }
  if (e.mark === "moved") return e.summary.includes("new device") && ["A session turned up on another device", from];
  const isNew = e.type === "UserSignedInEvent" && !/known device|through the session/.test(e.summary);
  return isNew && ["A new device ", e.summary.replace("Signed in", "signed in"), from];
}

function whatHappened({ history, at }: Schemas["Case"]): Child {
  const recent = history.filter((e) => Date.parse(at) - Date.parse(e.occurredAt) < 30 * DAY);
  const told = recent.filter(inPlainWords), failed = recent.reduce((sum, e) => sum + (e.attempts ?? 0), 0);
  const lines = told.slice(-LINES).reverse().map((e) => [h("span", { class: "muted" }, timeTag(e.occurredAt)), " ", inPlainWords(e)]);
  return [
    lines.length ? list(lines) : note("No new device, and no change."),
    note(told.length > LINES && `${told.length - LINES} more are in the history below. `,
      failed > 0 && `${count(failed, "sign-in")} failed.`),
  ];
}

function whatProtects({ person, sessions }: Caller): Child {
  const { hasPinCode, hasPassword, hasPasskey, hasTotp, strongSignInEnabled, lockoutUntil, status } = person;
  const factors = [hasPinCode && "a PIN", hasPassword && "a password", hasPasskey && "a passkey", hasTotp && "an authenticator app"];
  const untrusted = sessions.filter((s) => s.onProbation).length;
  return [
    h("p", {}, status === "Blocked" || status === "Archived"
      ? [tag("good", "Nobody can sign in"), ` It is ${status === "Blocked" ? "blocked" : "closed"}.`]
      : strongSignInEnabled ? [tag("good", "Strong sign-in"), " The SIM alone does not open it."]
      : [tag("bad", "Open to the SIM"), " Whoever receives this number’s SMS can sign in."]),
    list([
      `It has ${factors.filter(Boolean).join(", ") || "no PIN, password or other factor"}.`,
      lockoutUntil && ["New devices are locked out until ", timeTag(lockoutUntil), "."],
      `${count(sessions.length, "session")} now${untrusted ? `, ${untrusted} on probation` : ""}.`,
    ]),
  ];
}

export async function desk(story: Schemas["Case"], person: Schemas["User"]): Promise<Child> {
  const { sessions } = await get<Schemas["State"]>(`/ledger/users/${story.userId}/state`);
  await learnAgents(sessions.map((s) => s.device));
  const caller: Caller = { person, sessions, history: story.history }, shown = h("div", { id: "job" });
  const buttons = Object.entries(jobsFor(caller)).map(([label, job]) => h("button", {
    "aria-pressed": "false",
    onclick({ currentTarget }) {
      for (const button of buttons) button.ariaPressed = String(button === currentTarget);
      fill(shown, job());
    },
  }, label));
  return h("div", { id: "desk" },
    h("div", { class: "pair" }, card(zoned("The last 30 days"), whatHappened(story)),
      card("What protects the account", whatProtects(caller))),
    buttons.length > 0 && card("What is needed?", h("div", { class: "controls" }, buttons), shown));
}
