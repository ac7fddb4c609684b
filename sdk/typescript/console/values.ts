// How the ledger's values show. Each that can be searched for is a link, for someone who may search.
import { href, own, type Schemas } from "./api.js";
import { foreign, h, tag, type Child } from "./dom.js";
import { may } from "./session.js";

export type Device = Schemas["Device"];

const link = (allowed: boolean, to: string, text: Child, kind?: string): Child =>
  (allowed ? h("a", { href: to, class: kind }, text) : text);

export const short = (id?: string) => id && h("code", { title: id }, id.slice(0, 8));

export const userLink = (id: string | null, at?: string) => id && link(may("look"), href(`/users/${id}`, { at }), short(id));

export const termLink = (kind: string, value?: string | null) =>
  value && link(may("search"), href("/search", { [kind]: value }), foreign(value), kind);

export const personOf = ({ id, name, verified }: Schemas["Person"], clientId?: string): Child => [
  link(may("audit"), href("/admin-actions", { actorId: id }), name ? foreign(name, id) : short(id)), " ",
  h("span", { class: "muted" }, verified ? "(verified)" : clientId ? `(asserted by ${clientId})` : "(asserted)"),
];

export const adminOf = ({ id = "", name, verified = false, clientId, approvedBy }: Schemas["Actor"]): Child =>
  [personOf({ id, name, verified }, clientId), approvedBy && [", approved by ", personOf(approvedBy)]];

export const reasonTag = (reason: string) => tag(reason, reason);

export const refusalWords = (code: string) => code.replace("IDENTITY_", "").replaceAll("_", " ").toLowerCase();

/** A trace id is whole, as it is for pasting into the tracing system. */
export const trace = (id?: string | null) => id && h("code", { class: "trace" }, id);

const agentNames = new Map<string | undefined, string>();

/** Must have seen a device before placeOf does. */
export async function learnAgents(devices: (Device | undefined)[]) {
  const unknown = [...new Set(devices.map((device) => device?.userAgent))].filter((agent) => agent && !agentNames.has(agent));
  while (unknown.length) {
    const agents = unknown.splice(0, 20); // so many of the longest fit in a request
    (await own<string[]>("/agents", { agents })).forEach((name, i) => agentNames.set(agents[i], name));
  }
}

export const whereIs = (location?: Schemas["Location"]) =>
  location && h("small", {}, foreign([location.city, location.country, location.operator].filter(Boolean).join(", ")));

export const placeOf = ({ ipAddress, id, userAgent, location, bound }: Device = {}): Child => [
  termLink("ipAddress", ipAddress), ipAddress && id && " · ", termLink("deviceId", id),
  userAgent && h("small", {}, foreign(agentNames.get(userAgent), userAgent)), whereIs(location),
  bound && [" ", tag("good", "Bound to a key")],
];
