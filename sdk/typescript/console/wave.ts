// Choosing among many accounts, and acting on those that are chosen.
import type { Schemas } from "./api.js";
import { asker, type Wish } from "./ask.js";
import { card, choice, count, field, h, note, number } from "./dom.js";
import { kept } from "./draft.js";
import { ACTIONS, type Action } from "./effects.js";
import { pagedTable } from "./paged.js";
import { may } from "./session.js";
import { timeTag, zoned } from "./time.js";
import { userLink } from "./values.js";

type Match = Schemas["Match"];

const PAGE = 100;

/** Call changed whenever the choice does. A preview is of one choice, and goes with it. */
export function actOnMany(chosen: () => { userId: string; undoSince?: string | null }[]) {
  const offered: Action[] =
    [...(chosen().some(({ undoSince }) => undoSince) ? ["undo" as const] : []), "revoke", "block", "unblock", "reset"];
  const select = kept("many/action", choice("action", Object.fromEntries(offered.map((action) => [action, ACTIONS[action]]))));
  const leftOut = () => (select.value === "undo" ? chosen().filter(({ undoSince }) => !undoSince).length : 0);
  function wishOf(): Wish {
    const action = select.value as Action, all = chosen();
    const accounts = all.flatMap(({ userId, undoSince }) => (action !== "undo" ? [{ userId }] : undoSince ? [{ userId, undoSince }] : []));
    if (!all.length) throw new Error("No account is chosen.");
    if (!accounts.length) throw new Error("It had a session in none of these, so there is nothing to undo.");
    return { action, accounts };
  }
  const { shown, show, changed } =
    asker("many", wishOf, () => leftOut() > 0 && note(`Left out, as it never had a session there: ${count(leftOut(), "account")}.`));
  select.addEventListener("change", changed);
  const controls = h("div", { class: "controls" }, field("Action", select), h("button", { id: "preview", onclick: show }, "Preview"));
  return { changed, element: [controls, shown] };
}

/** Who is unticked is kept under the source's name, so that no filter, reload or way back ticks them again. */
export async function waveOf(source: string, matches: Match[], total = matches.length) {
  const storedAs = `pin-unticked:${source}`, unticked = new Set(JSON.parse(sessionStorage.getItem(storedAs) ?? "[]") as string[]);
  const shown = matches.toSorted((a, b) => Date.parse(a.firstSeenAt) - Date.parse(b.firstSeenAt));
  const chosen = () => shown.filter((m) => !unticked.has(m.userId)), summary = h("strong", { id: "chosen" }), action = actOnMany(chosen);
  function update() {
    sessionStorage.setItem(storedAs, JSON.stringify([...unticked]));
    summary.textContent = `${number(chosen().length)} of ${count(total, "account")} chosen`;
  }
  const tick = ({ userId }: Match) => h("input", {
    type: "checkbox", checked: !unticked.has(userId), "aria-label": `Choose ${userId}`, autocomplete: "off",
    onchange() {
      if (!unticked.delete(userId)) unticked.add(userId);
      update();
      action.changed();
    },
  });
  const pageAt = (cursor = "0") => {
    const end = Number(cursor) + PAGE;
    return Promise.resolve({ items: shown.slice(Number(cursor), end), nextCursor: end < shown.length ? String(end) : null });
  };
  update();
  const headings = ["Act", "User", zoned("First seen"), zoned("Undo from"), "Sign-ins", "Failures", "Changes", "Active sessions"];
  return [
    card("The accounts that it touched", h("p", { class: "legend" }, summary), await pagedTable(pageAt, headings, (m) => [
      tick(m), userLink(m.userId, m.firstSeenAt), timeTag(m.firstSeenAt), m.undoSince ? timeTag(m.undoSince) : "no session",
      ...[m.signIns, m.failures, m.changes, m.activeSessions].map(number),
    ])),
    may("contain") && shown.length > 0 && card("Act on the chosen accounts", action.element),
  ];
}
