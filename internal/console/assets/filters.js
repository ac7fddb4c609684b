import { handle } from "./actions.js";
import { queryString } from "./api.js";
import { field, h } from "./dom.js";
import { findOne } from "./find.js";
import { DAY, HOUR, fromInput, fromURL, iso, roundDown, toInput, zoned } from "./time.js";

// periodOf returns the URL's period. Given a span, it fills in both ends, so that a chart and its list count the same events.
export function periodOf(query, span) {
  let from = fromURL("from", query.from), to = fromURL("to", query.to);
  if (from && to && new Date(to) <= new Date(from)) throw new Error("To must be later than From.");
  if (!span) return { from, to };
  to ??= iso(Date.now() + 1);
  from ??= iso(roundDown(Date.parse(to) - span, span > DAY ? DAY : HOUR));
  if (new Date(to) <= new Date(from)) throw new Error("From is in the future.");
  return { from, to };
}

export const textFilter = (label, name, query, placeholder = "id") => field(label, h("input", { name, value: query[name], placeholder }));

const KINDS = { userId: ["user"], sessionId: ["session"], actorId: ["admin", "user"] };

// filters puts its values into the URL. A phone number or a short id goes there as the whole id.
export function filters(query, defaultSpan, ...more) {
  let shown = {};
  try {
    shown = { from: fromURL("from", query.from), to: fromURL("to", query.to) };
    shown.from = periodOf(query, defaultSpan).from;
  } catch {} // the view says what is wrong, and this form lets it be mended

  async function apply(period) {
    const values = Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, value.trim()]));
    for (const [name, kinds] of Object.entries(KINDS)) {
      if (values[name] && values[name] !== query[name]) values[name] = await findOne(values[name], kinds);
    }
    location.assign(queryString({ ...values, from: fromInput(values.from), to: fromInput(values.to), ...period }));
  }
  const last = (label, span) => h("button", { type: "button", class: "link", onclick: handle(() => apply({ from: iso(Date.now() - span), to: "" })) }, label);
  const time = (label, name) => field(zoned(label), h("input", { type: "datetime-local", name, step: 1, value: toInput(shown[name]) }));
  const form = h("form", { class: "card filters", "aria-label": "Filters", autocomplete: "off", onsubmit: handle(() => apply()) },
    time("From", "from"), time("To", "to"), more, h("button", { class: "primary" }, "Apply"),
    h("p", { class: "presets" }, "Last ", last("hour", HOUR), last("day", DAY), last("week", 7 * DAY), last("30 days", 30 * DAY), last("year", 365 * DAY),
      h("button", { type: "button", class: "link", onclick: clear }, "Clear all")));
  function clear() {
    location.assign(queryString(Object.fromEntries([...form.querySelectorAll("[type=hidden]")].map((input) => [input.name, input.value]))));
  }
  addEventListener("pageshow", () => form.reset()); // Back may bring the page as it was left
  return form;
}
