// What a typed text may name. Eight digits could be a short id, a phone number or a device id, so all are tried.
import { Passing, get, post, queryString, search } from "./api.js";
import { card, foreign, h } from "./dom.js";

const ID = /^\{?[0-9a-f]{8}[0-9a-f-]{0,28}\}?$/i, PHONE = /^[^\p{L}]*\d[^\p{L}]*$/u;
const ADDRESS = /^(\d{1,3}(\.\d{1,3}){3}|\[?[0-9a-f]*:[0-9a-f]*:[0-9a-f:.]*\]?)(\/\d+)?$/i;

// A text that the service refuses as one kind of thing may still be another.
const itemsOf = (answer) => answer.then((page) => page.items, (error) => (error instanceof Passing ? Promise.reject(error) : []));

function whole(page) {
  if (page.formerUnknown && !page.items.length) throw new Passing("Nobody has this number now, and former numbers cannot be looked up yet.");
  return page;
}

async function idsFor(text) {
  const ids = ID.test(text) ? await itemsOf(get("/ledger/ids", { prefix: text.replace(/[{}]/g, "") })) : [];
  const owners = PHONE.test(text) ? await itemsOf(post("/users/search", { phoneNumber: text }).then(whole)) : [];
  return [...ids, ...owners.map(({ id, former }) => ({ kind: "user", id, former }))];
}

export async function findOne(text, kinds) {
  const found = (await idsFor(text)).filter(({ kind }) => kinds.includes(kind)), ids = new Set(found.map(({ id }) => id));
  if (ids.size > 1 && found.some(({ former }) => former)) throw new Error(`“${text}” has changed hands. Type the user's id.`);
  if (ids.size !== 1) throw new Error(ids.size ? `Several ids begin with “${text}”. Type more of it.` : `No ${kinds.join(" or ")} matches “${text}”.`);
  return [...ids][0];
}

const pageOf = ({ kind, id, userId }) =>
  kind === "admin" ? "/admin-actions" + queryString({ actorId: id }) : kind === "user" ? `/users/${id}` : `/users/${userId}` + queryString({ session: id });

const formerly = ({ former }) => (former ? `, whose former number was ${former.phoneNumber}, until ${former.leftAt.slice(0, 10)}` : "");

async function placesFor(text) {
  const places = (await idsFor(text)).map((found) => ({ label: `${found.kind} ${found.id}${formerly(found)}`, href: pageOf(found), former: found.former }));
  const term = (label, name) => places.push({ label: `${label} ${text}`, href: "/search" + queryString({ [name]: text }) });
  if (/.@./.test(text)) term("email", "email");
  else if (ADDRESS.test(text)) term("address", "ipAddress");
  if ((await itemsOf(search({ deviceId: text, limit: 1 }))).length) term("device", "deviceId");
  return places;
}

// find goes to what a text names, or offers the choice.
export async function find(text, choices) {
  choices.replaceChildren();
  const places = await placesFor(text);
  if (!places.length) throw new Error(`No user, session, admin or device matches “${text}”. An erased user is found by id only.`);
  if (places.length === 1 && !places[0].former) return location.assign(places[0].href);
  choices.append(card("That could be", h("ul", {}, places.map(({ label, href }) => h("li", {}, h("a", { href }, foreign(label)))))));
  choices.querySelector("a").focus();
}
