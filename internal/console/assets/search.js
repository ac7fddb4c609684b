import { everyItem, search } from "./api.js";
import { card, choice, count, field, foreign, h, note, number } from "./dom.js";
import { filters, periodOf } from "./filters.js";
import { handover } from "./handover.js";
import { pagedTable } from "./paged.js";
import { timeTag, zoned } from "./time.js";
import { termLink, userLink } from "./values.js";

const PAGE = 100;
const TERMS = { ipAddress: "Address", deviceId: "Device", email: "Email" };
const HAVING = { "": "Any contact", signIns: "A sign-in", changes: "A change", failures: "A failure", activeSessions: "An active session" };

const termOf = (query) => Object.keys(TERMS).find((name) => query[name]);

export function head(query) {
  const name = termOf(query), value = query[name];
  if (!name) throw new Error("Type an address, a device id or an email into the box above.");
  const network = name === "ipAddress" && !value.includes("/") && value + (value.includes(":") ? "/64" : "/24");
  return [
    h("h1", {}, TERMS[name], " ", foreign(value)),
    network && note(["Many people can share an address. See also its network, ", termLink(name, network), "."]),
    filters(query, 0, h("input", { type: "hidden", name, value }), field("Only accounts with", choice("with", HAVING, query.with))),
  ];
}

export async function body(query) {
  const name = termOf(query), form = { [name]: query[name], ...periodOf(query), limit: 1000 };
  if (query.with && !HAVING[query.with]) throw new Error(`with= must be one of ${Object.keys(HAVING).slice(1).join(", ")}.`);
  const all = await everyItem((cursor) => search({ ...form, cursor }));
  const shown = all.filter((m) => !query.with || m[query.with] > 0).sort((a, b) => new Date(a.firstSeenAt) - new Date(b.firstSeenAt));
  const leftOut = new Set(history.state?.leftOut), chosen = () => shown.filter((m) => !leftOut.has(m.userId));
  const summary = h("strong", { id: "chosen" });
  function update() {
    summary.textContent = `${number(chosen().length)} of ${count(all.length, "account")} chosen`;
  }
  const tick = (m) => h("input", {
    type: "checkbox", checked: !leftOut.has(m.userId), "aria-label": `Choose ${m.userId}`,
    onchange() {
      if (!leftOut.delete(m.userId)) leftOut.add(m.userId);
      history.replaceState({ leftOut: [...leftOut] }, ""); // for coming back from an account's page
      update();
    },
  });
  const pageAt = (start = 0) => ({ items: shown.slice(start, start + PAGE), nextCursor: start + PAGE < shown.length && start + PAGE });
  update();
  return card("The accounts that it touched", h("p", { class: "legend" }, summary), shown.length > 0 && handover(chosen),
    await pagedTable(pageAt, ["", "User", zoned("First seen"), zoned("Last seen"), "Sign-ins", "Failures", "Changes", "Active sessions"], (m) => [
      tick(m), userLink(m.userId, m.firstSeenAt), timeTag(m.firstSeenAt), timeTag(m.lastSeenAt), ...[m.signIns, m.failures, m.changes, m.activeSessions].map(number),
    ]));
}
