import { everyItem, search, type Query, type Schemas } from "./api.js";
import { denialsOf, denyCard } from "./denials.js";
import { choice, field, foreign, h, note } from "./dom.js";
import { filters, periodOf } from "./filters.js";
import { termLink } from "./values.js";
import { waveOf } from "./wave.js";

const TERMS = { ipAddress: "Address", deviceId: "Device", email: "Email" };
const HAVING = { "": "Any contact", signIns: "A sign-in", changes: "A change", failures: "A failure", activeSessions: "An active session" };

function termOf(query: Query) {
  for (const [name, label] of Object.entries(TERMS)) if (query[name]) return { name, label, value: query[name] };
  throw new Error("Type an address, a device id or an email into the box above.");
}

export function head(query: Query) {
  const { name, label, value } = termOf(query);
  const network = name === "ipAddress" && !value.includes("/") && value + (value.includes(":") ? "/64" : "/24");
  return [
    h("h1", {}, label, " ", foreign(value)),
    network && note("Many people can share an address. See also its network, ", termLink(name, network), "."),
    filters(query, 0, h("input", { type: "hidden", name, value }), field("Only accounts with", choice("with", HAVING, query.with))),
  ];
}

export async function body(query: Query) {
  const { name, value } = termOf(query), period = periodOf(query), having = (query.with ?? "") as keyof typeof HAVING;
  if (!(having in HAVING)) throw new Error(`with= must be one of ${Object.keys(HAVING).slice(1).join(", ")}.`);
  const within = (bounds: Query) => everyItem((cursor) => search({ [name]: value, ...bounds, cursor }, 1000));
  const matches = await within(period);
  if (period.from ?? period.to) { // a period narrows the accounts, but an undo must start where the source first came
    const ever = new Map((await within({})).map((m: Schemas["Match"]) => [m.userId, m.undoSince]));
    for (const m of matches) m.undoSince = ever.get(m.userId) ?? m.undoSince;
  }
  const shown = matches.filter((m) => !having || m[having] > 0);
  const source = name !== "email" && { [name]: value };
  return [source && await denialsOf(source), await waveOf(value, shown, matches.length), source && denyCard(source)];
}
