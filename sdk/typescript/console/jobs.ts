// Each job says what fits this account, and offers it.
import { note, type Child } from "./dom.js";
import { downloadForm } from "./downloads.js";
import { notMe } from "./not-me.js";
import { may } from "./session.js";
import { ask, askForPlan, block, endSessions, now, step, type Caller } from "./steps.js";
import { DAY, timeTag } from "./time.js";
import { placeOf } from "./values.js";

function lostPhone(c: Caller): Child {
  const strong = c.person.strongSignInEnabled;
  return [
    strong
      ? endSessions(c, "That is enough against the SIM. If the phone holds their passkey or app, and can be unlocked, block the account.")
      : block(c, "Ending sessions would not help: whoever has the SIM can sign in again with a code."),
    strong && block(c, "Only if the phone can be unlocked."),
    step("Give the account back",
      ["Make very sure that the caller is the owner: this is what a SIM swapper would ask for. ",
        "Leave the number empty only once the carrier has replaced the SIM. Ask whether each recent change above was theirs."],
      askForPlan(c, "See what would happen")),
  ];
}

function lockedOut(c: Caller): Child {
  const { status, strongSignInEnabled, lockoutUntil } = c.person;
  if (status === "Archived") {
    return step("Reopen it", "The account is closed. If someone else has closed it, choose “That wasn’t me” instead.",
      c.person.blocked ? askForPlan(c, "See what would happen") : ask(c, "reopen"));
  }
  if (status === "Blocked") {
    return step("Unblock it", "Staff have blocked it, and the history below says why. If it needs more than that, choose that job instead.",
      ask(c, "unblock"));
  }
  const unlocked = c.history.findLast((e) => e.type === "UserUnlockedEvent");
  const lately = unlocked && Date.now() - Date.parse(unlocked.occurredAt) < 30 * DAY;
  return [
    step("Unlock it",
      [lockoutUntil ? "Wrong guesses have locked new devices out. " : "That also helps if they have asked for too many codes. ",
      lately ? "It was unlocked within 30 days, and each time gives a guesser more tries, so this needs approval."
        : "It gives nobody a way in."],
    lately ? ask(c, "unlock") : now(c, "Unlock", "/unlock", "The account is unlocked.")),
    !strongSignInEnabled && note("Someone who has forgotten their PIN or password needs no reset: they can sign in with an SMS code."),
    c.sessions.filter((s) => s.onProbation && (s.device.clientId ?? "pin-account") === "pin-account").map((s) =>
      step("If this new device is the caller’s, and cannot change anything", [placeOf(s.device), " Signed in ", timeTag(s.signedInAt)],
        ask(c, "endProbation", s.id))),
    step("If they have lost every other way in", "Afterwards an SMS code alone signs in, so this is what a SIM swapper would ask for.",
      ask(c, "reset")),
  ];
}

const ownData = (c: Caller): Child => [
  step("Send them this file",
    "It is what they could download themselves, with none of the staff’s notes. Make sure that the caller is the owner.",
    downloadForm(c.person.id, { id: "export", label: "Download their data", name: "account.json", path: `/users/${c.person.id}/export` })),
  step("If they want it erased", c.person.held && "It is under a legal hold, so it cannot be erased.", !c.person.held && ask(c, "erase")),
];

const hold = (c: Caller) => c.person.held
  ? step("Release the legal hold", "The account can then be erased.", now(c, "Release", "/hold/release", "The hold is released."))
  : step("Place a legal hold", "It keeps the account from being erased.", now(c, "Hold", "/hold", "The hold is placed."));

const throwOut = (c: Caller) => [endSessions(c, ""), block(c, "Nobody can sign in until a supervisor approves unblocking it.")];

export const jobsAllowed = (): Record<string, (c: Caller) => Child> => ({
  ...(may("help") && {
    "Lost phone": lostPhone, "Locked out": lockedOut, "That wasn’t me": notMe, "Wants their data": ownData,
    "End sessions or block": throwOut,
  }),
  ...(may("hold") && { "Legal hold": hold }),
});
