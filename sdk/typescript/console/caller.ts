// Asking the owner's trusted devices whether she is the caller, and showing what came of it.
import { handle } from "./actions.js";
import { get, newKey, post, Refusal, type Schemas } from "./api.js";
import { card, count, fill, h, note, type Child } from "./dom.js";
import { isMe } from "./session.js";
import { DAY, HOUR, MINUTE, timeTag, zoned } from "./time.js";

type Verification = Schemas["CallerCheck"];
type Assent = NonNullable<Verification["verified"]>;

const WAIT_SECONDS = 25;

const METHODS: Partial<Record<Assent["method"], string>> = {
  Passkey: "passkey", Totp: "authenticator app", PinCode: "PIN", Password: "password",
};

const WHY_NOT: Partial<Record<Verification["status"], string>> = {
  NotAsked: "No recent try is known.",
  Waiting: "The owner had not answered yet.",
  Used: "An earlier request has used the verification up.",
  Declined: "It was declined on one of the owner’s devices.",
  Cancelled: "The verification was cancelled, as happens when sessions end or a way of signing in changes.",
  Expired: "The time ran out, for the owner to answer or for a request to use her answer.",
};

const REFUSALS: Partial<Record<string, string>> = {
  IDENTITY_APPROVAL_UNWANTED: "The owner has said that she did not ask for an earlier verification, which stops all others for an hour. " +
    "Do not take this caller for the owner",
  RATE_LIMITED: "It has been asked for too often. Try again in a few minutes",
  IDENTITY_USER_BLOCKED: "The account is blocked, so none of its devices can answer",
};

const verdict = (tone: string, ...words: Child[]) => h("p", { class: `verdict ${tone}` }, words);

/** It rounds down, so that nothing looks older than it is. */
function ageWords(seconds: number) {
  const age = seconds * 1000, [unit, noun] = age >= DAY ? [DAY, "day"] : age >= HOUR ? [HOUR, "hour"] : [MINUTE, "minute"];
  if (!age) return "no time, or a time that is not known"; // the service gives 0 for what has no date
  return age < MINUTE ? "less than a minute" : count(Math.floor(age / unit), noun);
}

function howVerified({ approvedAt, method, factorAge, deviceTrustAge }: Assent): Child {
  const factor = METHODS[method] ?? method, isNew = (seconds: number) => seconds * 1000 < DAY;
  const young = [isNew(factorAge) && `the ${factor}`, isNew(deviceTrustAge) && "the device’s trust"].filter(Boolean);
  return [
    verdict(young.length ? "Waiting" : "good", "Verified at ", timeTag(approvedAt), `, with the account’s ${factor} on a trusted device.`),
    young.length > 0 && verdict("bad", `Under a day old: ${young.join(" and ")}. An intruder may have set that up.`),
    h("dl", {}, h("dt", {}, "Factor held for"), h("dd", {}, ageWords(factorAge)),
      h("dt", {}, "Device trusted for"), h("dd", {}, ageWords(deviceTrustAge))),
  ];
}

function outcomeOf({ status, verified }: Verification): Child {
  if (status === "Verified" && verified) return howVerified(verified);
  return status === "Denied"
    ? h("p", { class: "verdict alarm", role: "alert" },
      "Not verified. The owner says that she did not ask for this, so a caller was not the owner. Do nothing that the caller asks.")
    : [verdict("bad", "Not verified"), note(WHY_NOT[status])];
}

/** For a request's page. */
export const callerOf = ({ caller }: Schemas["Request"]): Child => caller &&
  card(zoned("The caller"), h("div", { id: "caller" }, outcomeOf(caller),
    caller.verified && note("This does not rule out a caller who had the owner on another line, and passed the number on.")));

function progressOf(v: Verification): Child {
  if (v.status === "NotAsked") return null;
  if (v.status !== "Waiting") {
    return [outcomeOf(v), v.verified && v.expiresAt && note("Your next request for this account that needs a supervisor uses it up. ",
      "It holds until ", timeTag(v.expiresAt), ". Ending the account’s sessions or blocking it cancels it.")];
  }
  return [
    h("p", {}, "Read this number out: ", h("strong", { class: "number" }, v.number)),
    h("p", {}, "Tell the caller to open the account’s page or the app on a trusted device, compare the number, and approve. ",
      h("b", {}, "Never ask for the PIN, a password or a code.")),
    note("Waiting for the owner’s answer", v.expiresAt && [", until ", timeTag(v.expiresAt)], "."),
  ];
}

/** For an account's page. */
export function verifyCard({ userId, history, at }: Schemas["Case"]): Child {
  const path = `/users/${userId}/caller`, progress = h("div", { role: "status" }), refusal = h("div", { role: "alert" });
  let key = newKey(), latest: symbol | undefined;

  // Each read is audited, so the service does the waiting. This is no attempt, which would call that slow.
  async function follow() {
    const mine = (latest = Symbol());
    for (let wait = 0, shown = "", status = "Waiting"; latest === mine;) {
      const began = Date.now(), v = await get<Verification>(path, { wait, while: status }).catch((error: unknown) => error as Error);
      if (latest !== mine) return;
      if (v instanceof Error) {
        fill(progress, verdict("bad", "The owner’s answer could not be read."), h("p", {}, h("button", { onclick: look }, "Look again")));
        return;
      }
      if (shown !== JSON.stringify(v)) fill(progress, progressOf(v)); // or a screen reader would say it all again
      shown = JSON.stringify(v);
      if (!v.expiresAt) return;
      // A replica that is stopping answers early.
      if (v.status === status) await new Promise((resolve) => setTimeout(resolve, began + wait * 1000 - Date.now()));
      [wait, status] = [WAIT_SECONDS, v.status];
    }
  }
  const look = () => void follow();

  async function verify() {
    fill(refusal);
    try {
      await post(`${path}/verify`, { reason: "To verify a caller" }, key);
      fill(progress);
      look();
    } catch (error) {
      if (!(error instanceof Refusal) || error.status < 400 || error.status >= 500) throw error; // a retry keeps the key
      fill(refusal, verdict("bad", "Nothing was sent. ", REFUSALS[error.code] ?? error.message.replace(/^userId: /, "")));
    }
    key = newKey();
  }

  const isMyTry = ({ operation, actor, occurredAt }: Schemas["TimelineEntry"]) =>
    operation === "verify-caller" && isMe(actor) && Date.parse(at) - Date.parse(occurredAt) < HOUR;
  if (history.some(isMyTry)) look();
  return card(zoned("Is the caller the owner?"), h("div", { id: "caller" }, progress, refusal,
    h("div", { class: "controls" }, h("button", { onclick: handle(verify) }, "Verify the caller"),
      h("span", { class: "muted" }, "It asks the owner’s trusted devices, and gives you a new number to read out."))));
}
