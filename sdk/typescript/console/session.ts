import { handle } from "./actions.js";
import { BASE, get, own, Refusal, remove, SESSION_ENDED, TOKEN, type Schemas } from "./api.js";
import { byId, count, fill, foreign, h, note, type Child } from "./dom.js";
import { forgetAllDrafts, openDraft, unfinished } from "./draft.js";
import { MINUTE } from "./time.js";

type Session = Schemas["StaffSession"];
export type Power = Session["powers"][number];

interface Attempt {
  state: string;
}

const PENDING = "pin-sign-in", WARNING = 5 * MINUTE;
let session: Session | undefined;

/** Only decides what the page offers. The API decides what is allowed. */
export const may = (power: Power) => session?.powers.includes(power) ?? false;

export const isMe = (person: { id?: string }) => person.id === session?.person.id;

const ownSession = () => (localStorage.getItem(TOKEN) ? get<Session>("/staff/me").catch(unlessEnded) : Promise.resolve(undefined));

const end = (ending?: Session) => ending && remove(`/staff/sessions/${ending.id}`, {}).catch(unlessEnded);

/** Goes on where the sign-in began. If that was nowhere, it goes to the same person's unfinished work. */
async function enter(form: object, from?: string) {
  const { token } = await own<{ token: string }>("/enter", form);
  await ownSession().then(end).catch(() => undefined); // or else it runs out
  localStorage.setItem(TOKEN, token);
  const work = unfinished(), then = from ?? (work && work.person === (await ownSession())?.person.id ? work.address : BASE);
  location.replace(then.split("#")[0] ?? then); // with a fragment, the page that is open would not be loaded again
}

const here = () => (location.pathname === BASE ? undefined : location.href);

async function visitProvider() {
  const { url, attempt } = await own<{ url: string; attempt: Attempt }>("/sign-in", { redirectUri: `${location.origin}${BASE}/callback` });
  sessionStorage.setItem(PENDING, JSON.stringify({ attempt, from: here() }));
  location.assign(url);
}

/** Takes the link's ticket or the provider's answer out of the address, and into a session. */
export async function finishSignIn(): Promise<void> {
  const answer = new URLSearchParams(location.search), ticket = location.hash.slice(1);
  const pending = JSON.parse(sessionStorage.getItem(PENDING) ?? "null") as { attempt: Attempt; from?: string } | null;
  history.replaceState(null, "", BASE);
  sessionStorage.removeItem(PENDING);
  if (ticket) return enter({ ticket });
  if (pending?.attempt.state !== answer.get("state")) throw new Error("This sign-in was not started here. Start again.");
  const error = [answer.get("error"), answer.get("error_description")].filter(Boolean).join(": ");
  return enter({ code: answer.get("code") ?? "", error, attempt: pending.attempt }, pending.from);
}

interface Ways {
  provider: boolean;
  roles: string[];
}

function waysIn({ provider, roles }: Ways): Child {
  return [
    provider && h("button", { class: "primary", onclick: handle(visitProvider) }, "Sign in with your company’s account"),
    roles.length > 0 && note("Under dev, anyone may enter in any role."),
    roles.map((role) => h("button", { onclick: handle(() => enter({ role }, here())) }, `Enter as ${role}`)),
    !provider && note("The command ", h("code", {}, "identity console"), " prints a link that lets you in."),
  ];
}

export const signInView = async (): Promise<Child> =>
  h("section", { id: "sign-in", class: "card" }, h("h1", {}, "Sign in"),
    unfinished() && note("What you have typed and ticked is kept."), waysIn(await own<Ways>("/ways")));

/** Warns before a session ends, and offers to sign in again from where one is. */
function watch({ expiresIn = 0, roles = [] }: Session, ways: Ways) {
  const banner = byId("ending"), words = h("strong");
  let endsAt = Date.now() + expiresIn * 1000;
  function update() {
    const left = endsAt - Date.now();
    const text = left > 0 ? `Your session ends in ${count(Math.ceil(left / MINUTE), "minute")}.` : "Your session has ended.";
    if (words.textContent !== text) words.textContent = text;
    banner.hidden = left > WARNING;
  }
  fill(banner, h("p", {}, words, " Sign in again. What you have typed and ticked on this page is kept."),
    waysIn({ ...ways, roles: ways.roles.filter((role) => roles.some((own) => own === role)) }));
  addEventListener(SESSION_ENDED, () => {
    endsAt = 0;
    update();
  });
  setInterval(update, 1000);
  update();
}

async function signOut() {
  await end(session);
  forgetAllDrafts();
  localStorage.removeItem(TOKEN);
  location.reload();
}

function unlessEnded(error: unknown): undefined {
  if (!(error instanceof Refusal && error.status === 401)) throw error;
}

export async function resume(): Promise<boolean> {
  session = await ownSession();
  if (!session) return false;
  const { person, roles, clientId } = session;
  openDraft(person.id);
  watch(session, await own<Ways>("/ways"));
  fill(byId("who"), h("span", {}, foreign(person.name ?? person.id.slice(0, 8)), h("small", {}, roles?.join(", ") ?? clientId)),
    h("button", { onclick: handle(signOut) }, "Sign out"));
  return true;
}

// Another tab has signed out or in, so what this one shows is not for whoever is here now.
addEventListener("storage", ({ key }) => {
  if (key === TOKEN) location.reload();
});
