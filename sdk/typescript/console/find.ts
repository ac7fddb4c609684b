// What a typed text may name. Eight digits could be a short id, a phone number or a device id, so all are tried.
import { get, href, post, Refusal, search, type Page, type Schemas } from "./api.js";
import { card, fill, foreign, h, list } from "./dom.js";
import { may } from "./session.js";

const ID = /^\{?[0-9a-f]{8}[0-9a-f-]{0,28}\}?$/i;
const ADDRESS = /^(\d{1,3}(\.\d{1,3}){3}|\[?[0-9a-f]*:[0-9a-f]*:[0-9a-f:.]*\]?)(\/\d+)?$/i;
/** A number may be pasted with what stood around it, as in "tel:+7916…" or "Anna 8 916…". */
const PHONE = /[+(]?[^\p{L}:.,;+]*\p{Nd}(?:[^\p{L}:,;+]*\p{Nd}){6,}/u;

interface Named {
  kind: string;
  id: string;
  userId?: string;
  name?: string;
  former?: Schemas["User"]["former"];
}

/** A text that the service refuses as one kind of thing may still be another. */
const itemsOf = <Item>(answer: Promise<Page<Item>>) => answer.then((page) => page.items, (error: unknown) => {
  if (error instanceof Refusal && error.status === 400) return [];
  throw error;
});

async function holdersOf(phoneNumber: string) {
  const page = await post<Page<Schemas["User"]> & { formerUnknown?: boolean }>("/users/search", { phoneNumber });
  const unsure = page.formerUnknown && !page.items.length;
  if (unsure) throw new Refusal("Nobody has this number now, and former numbers cannot be looked up yet.");
  return page;
}

function numberIn(text: string) {
  const isOther = text.includes("@") || ADDRESS.test(text) || (ID.test(text) && /[a-f]/i.test(text));
  return isOther ? undefined : PHONE.exec(text)?.[0].trim();
}

async function idsFor(text: string): Promise<Named[]> {
  const ids = ID.test(text) ? await itemsOf(get<Page<Named>>("/ledger/ids", { prefix: text.replace(/[{}]/g, "") })) : [];
  const number = numberIn(text), owners = number && may("look") ? await itemsOf(holdersOf(number)) : [];
  const staff = may("audit") && /\p{L}/u.test(text) ? await itemsOf(post<Page<Schemas["Person"]>>("/staff/search", { name: text })) : [];
  return [
    ...ids, ...owners.map(({ id, former }) => ({ kind: "user", id, former })),
    ...staff.filter(({ id }) => !ids.some((named) => named.id === id)).map(({ id, name }) => ({ kind: "admin", id, name })),
  ];
}

/** Says that nothing matches only of what was looked for. */
function nothingFor(text: string, sought: string) {
  if (numberIn(text) && !may("look")) return new Error("Your role may not look customers up, so that number was not looked for.");
  if ((/.@./.test(text) || ADDRESS.test(text)) && !may("search")) return new Error("Your role may not search by address, email or device.");
  return new Error(`No ${sought} matches “${text}”. An erased user is found by id only.`);
}

export async function findOne(text: string, kinds: string[]): Promise<string> {
  const found = (await idsFor(text)).filter(({ kind }) => kinds.includes(kind)), [first, second] = new Set(found.map(({ id }) => id));
  if (!first) throw nothingFor(text, kinds.join(" or "));
  if (second && found.some(({ former }) => former)) throw new Error(`“${text}” has changed hands. Type the user's id.`);
  if (second) throw new Error(`Several match “${text}”. Type more of it.`);
  return first;
}

function placeOf({ kind, id, userId = id, name, former }: Named) {
  const formerly = former ? `, whose former number was ${former.phoneNumber}, until ${former.leftAt.slice(0, 10)}` : "";
  const to = kind === "admin" ? href("/admin-actions", { actorId: id })
    : kind === "user" ? href(`/users/${id}`) : href(`/users/${userId}`, { session: id });
  return { label: `${kind} ${name ?? id}${formerly}`, to, sure: !former };
}

/** Goes to what a text names, or offers the choice. */
export async function find(text: string, choices: HTMLElement) {
  fill(choices);
  const places = (await idsFor(text)).map(placeOf);
  const term = (label: string, name: string) =>
    places.push({ label: `${label} ${text}`, to: href("/search", { [name]: text }), sure: true });
  if (may("search")) {
    if (/.@./.test(text)) term("email", "email");
    else if (ADDRESS.test(text)) term("address", "ipAddress");
    if ((await itemsOf(search({ deviceId: text }, 1))).length) term("device", "deviceId");
  }
  const [first] = places;
  const actor = may("audit") ? "member of staff" : "admin’s id";
  if (!first) throw nothingFor(text, `${may("search") ? "device, " : ""}user, session or ${actor}`);
  if (places.length === 1 && first.sure) {
    location.assign(first.to);
    return;
  }
  fill(choices, card("That could be", list(places.map(({ label, to }) => h("a", { href: to }, foreign(label))))));
  choices.querySelector("a")?.focus();
}
