// What a request would do, in words.
import { href, type Schemas } from "./api.js";
import { count, foreign, h, list, tableOf, tag, type Child } from "./dom.js";
import { may } from "./session.js";
import { timeTag, zoned } from "./time.js";
import { learnAgents, placeOf, refusalWords, userLink } from "./values.js";

export type Action = Schemas["Action"];
export type Account = Schemas["RequestAccount"];

export const ACTIONS: Record<Action, string> = {
  undo: "Undo an intruder’s changes", revoke: "End every session", block: "Block", unblock: "Unblock", unlock: "Unlock",
  reset: "Reset every way of signing in", move: "Move to another number", reopen: "Reopen", endProbation: "Trust a new device",
  erase: "Erase for good", download: "Download their data", deny: "Deny a source",
};

export const titleOf = (steps: Action[]) => steps.map((step, i) => (i ? ACTIONS[step].toLowerCase() : ACTIONS[step])).join(", then ");

const SETTINGS: Record<Schemas["Setting"], string> = {
  firstName: "name", email: "email", phoneNumber: "number", pinCode: "PIN", password: "password", twoFactor: "two-factor",
  passkeys: "passkeys", totp: "authenticator app", recoveryCodes: "recovery codes", strongSignIn: "strong sign-in", closure: "closure",
};

export const settingWords = (setting: string) => (SETTINGS as Partial<Record<string, string>>)[setting] ?? setting;

const ALSO: Partial<Record<Action, string>> = {
  erase: "All personal data is erased. This cannot be taken back",
  unlock: "Lockouts end, and the counts of wrong guesses and of codes start again",
  reset: "Afterwards an SMS code alone signs in",
  download: "The asker may then download this person’s data for a day",
};

const valueWords = (setting: string, value: string) =>
  foreign(setting === "status" ? value.replace("Archived", "Closed") : value || "none");

const opens = (step: Action) => step === "unblock" || step === "reopen";

export const ownerOf = ({ userId, effect, owner = effect }: Account): Child =>
  [owner && [foreign(owner.firstName), " ", owner.phoneNumber], h("small", {}, userLink(userId))];

const conflictsOf = (steps: Action[], { conflicts = [] }: Account): Child[] => conflicts.map((other) => [
  tag("bad", "Another request for this account is open"), " ",
  may("supervise") ? h("a", { href: href(`/requests/${other.id}`) }, titleOf(other.steps)) : titleOf(other.steps), ". ",
  other.steps.includes("move") && !steps.includes("move") && steps.some((step) => opens(step) || step === "reset")
    ? "If this one comes first, whoever has the old SIM can get in." : "They were asked for apart, so check that both still hold.",
]);

function effectOf(steps: Action[], account: Account, askedAt?: string): Child {
  const { effect, undoSince } = account;
  if (!effect) return null;
  const { refusal, changes, endsSessions, trusts, remaining, changedSince, barredSince, unknown, lastSignInAt, notDone = [] } = effect;
  const done = steps.filter((step) => !notDone.includes(step));
  const signedInSince = askedAt && lastSignInAt && Date.parse(lastSignInAt) > Date.parse(askedAt);
  const changeOf = ({ setting, from, to }: (typeof changes)[number]): Child => [
    settingWords(setting), ": ",
    from === to ? "the earlier one comes back" : [valueWords(setting, from), " → ", h("b", {}, valueWords(setting, to))],
  ];
  const also = done.flatMap((step) => ALSO[step] ?? []);
  const to = (name: string) => changes.find(({ setting }) => setting === name)?.to;
  const letsIn = to("status") === "Active" || (done.includes("undo") && to("phoneNumber"));
  const outcome: Child[] = [
    ...changes.map(changeOf), ...also, trusts && ["This device may then change anything: ", placeOf(trusts)],
    endsSessions > 0 && `Ends ${count(endsSessions, "session")}`,
    remaining && tag("bad", `It cannot take back: ${remaining.map(settingWords).join(", ")}`),
    letsIn && tag("Waiting", `Make sure that only the owner receives the SMS to ${to("phoneNumber") ?? effect.phoneNumber}`),
    !changes.length && !endsSessions && !trusts && !also.length && "No setting changes",
  ];
  return list([
    ...conflictsOf(steps, account),
    changedSince && tag("bad", "The account has changed since this was asked for"),
    barredSince && tag("bad", "Staff have blocked or closed it since, so this will not open it"),
    signedInSince && [tag("bad", "Someone has signed in since"), " at ", timeTag(lastSignInAt)],
    refusal && refusal !== "IDENTITY_ACCOUNT_CHANGED" && tag("bad", `It would fail: ${refusalWords(refusal)}`),
    refusal && done.length > 0 && `Left out: ${titleOf(notDone)}. The rest would still be done:`,
    undoSince && done.includes("undo") && ["Goes back to ", timeTag(undoSince)],
    ...(unknown ? ["Its history could not be read in time, so what the undo takes back is not known yet"] : done.length ? outcome : []),
  ]);
}

export async function effectsTable(steps: Action[], accounts: Account[], askedAt?: string) {
  await learnAgents(accounts.map(({ effect }) => effect?.trusts));
  return tableOf(["Account", zoned("Effect")], accounts.map((a) => [ownerOf(a), effectOf(steps, a, askedAt)]), "effects");
}
