// How someone sees what a request would do, and asks for exactly that.
import { attempt, changeForm } from "./actions.js";
import { get, href, newKey, post, type Page, type Schemas } from "./api.js";
import { count, fill, foreign, h, note, type Child } from "./dom.js";
import { forgetJobOf, recall, remember } from "./draft.js";
import { effectsTable, titleOf, type Account } from "./effects.js";
import { DAY, timeTag } from "./time.js";
import { userLink } from "./values.js";

/** Its action and the steps that follow are in the order in which the service carries them out. */
export type Wish = Schemas["Wish"] & Required<Pick<Schemas["Wish"], "accounts">>;

const PER_REQUEST = 500;

function partsOf(wish: Wish): Wish[] {
  const parts = [];
  for (let i = 0; i < wish.accounts.length; i += PER_REQUEST) parts.push({ ...wish, accounts: wish.accounts.slice(i, i + PER_REQUEST) });
  return parts;
}

export function askForm(keptAs: string, label: string, parts: () => Schemas["Wish"][], ...fields: Child[]) {
  const keys = new Map<string, string>();
  return changeForm(keptAs, label, async (reason, formKey) => {
    const ids = [];
    for (const [i, part] of parts().entries()) {
      const key = keys.get(formKey + String(i)) ?? newKey();
      keys.set(formKey + String(i), key);
      ids.push((await post<Schemas["Request"]>("/requests", { ...part, reason }, key)).id);
    }
    forgetJobOf(keptAs);
    location.assign(href(ids.length > 1 ? "/requests" : `/requests/${ids.join()}`));
  }, fields);
}

/** Says what to do about a number that another account has. */
async function takenNumber(holderId: string, number: string, callerId: string): Promise<Child> {
  const [holder, { items }] = await Promise.all([
    get<Schemas["User"]>(`/users/${holderId}`), post<Page<Schemas["User"]>>("/users/search", { phoneNumber: number }),
  ]);
  const former = items.find(({ id }) => id === holderId)?.former, who = [foreign(holder.firstName), " ", userLink(holderId)];
  if (former) {
    return note("The account ", who, " has left this number, and keeps it until ", timeTag(Date.parse(former.leftAt) + 30 * DAY),
      ". Use another number, or wait.");
  }
  const whose = ["The number belongs to the account ", who, ", which was made ", timeTag(holder.registeredAt), ". "];
  const { held, email, hasPassword, hasPasskey, hasTotp } = holder; // a PIN says nothing: apps ask for one at once
  if (held || email || hasPassword || hasPasskey || hasTotp || Date.now() - Date.parse(holder.registeredAt) > 7 * DAY) {
    return note(whose, "That one is in use or on hold, so check the number with the caller. It is free only once that account has moved.");
  }
  const keptAs = `erase ${holderId}`, erase = asker(keptAs, () => ({ action: "erase", accounts: [{ userId: holderId }] }));
  if (!recall(`${keptAs}/reason`)) remember(`${keptAs}/reason`, `To free its number for the account ${callerId.slice(0, 8)}. `);
  return [
    note(whose, "If the caller has made that one by signing in with the new number, and it holds nothing, ask to erase it. ",
      "Once that is approved, ask for the move. If it is someone else’s, use another number."),
    h("button", { onclick: erase.show }, "Erase that account…"), erase.shown,
  ];
}

/** What must fail is shown, and not offered. */
export async function preview(keptAs: string, wish: Wish): Promise<Child> {
  const shown: Account[] = [], steps = [wish.action, ...wish.also ?? []];
  for (const part of partsOf(wish)) shown.push(...(await post<Page<Account>>("/requests/preview", part)).items);
  const accounts = wish.accounts.filter((_, i) => !shown[i]?.effect?.refusal), failing = shown.length - accounts.length;
  const waits = wish.action !== "revoke" && wish.action !== "block", takenBy = shown[0]?.effect?.takenBy;
  return h("div", { class: "preview" }, h("h3", {}, `${titleOf(steps)}: ${count(shown.length, "account")}`),
    await effectsTable(steps, shown), takenBy && await takenNumber(takenBy, wish.phoneNumber ?? "", wish.accounts[0]?.userId ?? ""),
    accounts.length > 0 && [
      failing > 0 && note(`Left out, as it would fail: ${count(failing, "account")}.`),
      waits && note(steps.includes("undo") ? "Every session ends as soon as you ask. The rest waits" : "It waits",
        " until a supervisor other than you approves it, within a day."),
      askForm(keptAs, waits ? "Ask for approval" : "Do it now", () => partsOf({ ...wish, accounts })),
    ]);
}

/** Keeps a preview in step with its choice. Call changed whenever that does. One that was open comes back for the same accounts. */
export function asker(keptAs: string, wishOf: () => Wish, remark: () => Child = () => null) {
  const shown = h("div"), open = `${keptAs}/preview`;
  const chosen = () => wishOf().accounts.map(({ userId }) => userId.slice(0, 8)).join();
  let version = 0;
  const show = () => attempt(async () => {
    const asked = version, effects = await preview(keptAs, wishOf());
    if (asked !== version) return;
    fill(shown, remark(), effects);
    remember(open, chosen());
  });
  function changed() {
    version++;
    fill(shown);
    remember(open, "");
  }
  function restore() {
    if (recall(open) === chosen()) show();
    else fill(shown, note("These are no longer the accounts of your last preview. Check them, and preview again."));
  }
  if (recall(open)) attempt(() => Promise.resolve().then(restore)); // once the caller has its controls
  return { shown, show, changed };
}
