import { get, queryString, reporting } from "./api.js";
import { card, count, field, foreign, h, reasonTag, row, short, table } from "./dom.js";
import { lanes, markOf } from "./lanes.js";
import { DAY, HOUR, fromInput, iso, plain, timeTag, toInput } from "./time.js";

export async function userView(view, id, query) {
  const entries = [];
  for (let cursor = "0"; cursor; ) {
    const page = await get(`/ledger/users/${id}/timeline`, { limit: 1000, cursor });
    entries.push(...page.items);
    cursor = page.nextCursor;
  }
  // The service refuses to load an account whose chain is broken, but its history must still show.
  const [user, { report }] = await Promise.all([get(`/users/${id}`).catch(() => ({})), get("/ledger/verify", { userId: id })]);
  document.title = `User ${id.slice(0, 8)} · PIN Identity console`;

  const to = Date.parse(query.to) || Math.max(Date.now(), Date.parse(entries.at(-1).occurredAt) + 1);
  const first = Date.parse(entries[0].occurredAt), from = Date.parse(query.from) || first - (to - first) / 50;
  const choose = (at) => reporting(() => show(at))();
  const { figure, moveCursor } = lanes(entries, from, to, choose);
  const controls = timeControls(entries, from, to, choose, moveCursor);
  const state = h("div", { id: "state", "aria-live": "polite" });
  const rows = entries.map((entry) => historyRow(entry, choose));

  let latest;
  async function show(at) {
    latest = at;
    controls.set(at);
    moveCursor(at);
    rows.forEach((tr, i) => tr.classList.toggle("later", Date.parse(entries[i].occurredAt) > Date.parse(at)));
    history.replaceState(null, "", queryString({ ...query, at }));
    const answer = await get(`/ledger/users/${id}/state`, { at });
    if (latest === at) state.replaceChildren(...stateOf(answer));
  }

  view.append(
    heading(id, user, report),
    card("Devices", figure, controls.slider, controls.buttons, state),
    card("History", table(["Time", "What", "Device", "Address", "User agent", "Note", "Trace"], h("tbody", { id: "history" }, rows))),
  );
  await show(query.at ?? iso(to));
}

const heading = (id, user, report) => h("div", { class: "heading" },
  h("div", {},
    h("h1", {}, user.erased ? "Erased user" : foreign(user.firstName) || "User"),
    h("p", { class: "muted facts" }, [user.phoneNumber, user.status, h("code", {}, id), h("a", { href: "/admin-actions?userId=" + id }, "Who looked")]
      .filter(Boolean).map((fact) => h("span", {}, fact)))),
  report.intact
    ? h("p", { id: "verdict", class: "verdict good" }, `✓ Record intact: ${count(report.events, "event")} verified`)
    : h("p", { id: "verdict", class: "verdict bad" }, "Record NOT intact: ", report.findings[0].problem));

function timeControls(entries, from, to, choose, preview) {
  let at;
  const sliderTime = () => iso(Number(slider.value));
  const slider = h("input", {
    id: "slider", type: "range", min: from, max: to, step: "any", "aria-label": "Show the account at this time",
    oninput: () => preview(sliderTime()), onchange: () => choose(sliderTime()),
  });
  const exact = h("input", { type: "datetime-local", step: 1, onchange: () => exact.value && choose(fromInput(exact.value)) });
  const times = entries.map((entry) => entry.occurredAt);
  const jump = (id, label, find) => h("button", { id, onclick: () => choose(find() ?? at) }, label);
  const zoom = (label, span) => h("button", {
    onclick: () => location.assign(queryString({ at, from: span && iso(Date.parse(at) - span / 2), to: span && iso(Date.parse(at) + span / 2) })),
  }, label);
  return {
    slider,
    buttons: h("div", { class: "controls" },
      jump("previous", "← Previous event", () => times.findLast((time) => Date.parse(time) < Date.parse(at))),
      field("Instant", exact),
      jump("next", "Next event →", () => times.find((time) => Date.parse(time) > Date.parse(at))),
      h("span", { class: "muted zoom" }, "Zoom to"), zoom("an hour", HOUR), zoom("a day", DAY), zoom("all", 0)),
    set(time) {
      at = time;
      slider.value = Date.parse(at);
      slider.setAttribute("aria-valuetext", plain(at));
      if (document.activeElement !== exact) exact.value = toInput(at);
    },
  };
}

function stateOf(state) {
  const factors = [state.hasPinCode && "PIN", state.hasPassword && "password", state.twoFactorEnabled && "two-factor"].filter(Boolean);
  const facts = [
    state.status ?? "not yet registered", count(state.sessions.length, "device") + " signed in",
    factors.length && "has " + factors.join(", "), state.lockoutUntil && "locked out until " + plain(state.lockoutUntil),
  ];
  const sessions = state.sessions.map((s) => row([
    [s.device.platform, " ", short(s.familyId)], s.device.ipAddress, foreign(s.device.userAgent), timeTag(s.signedInAt), timeTag(s.createdAt),
  ]));
  return [
    h("h3", {}, "At ", timeTag(state.at), ": ", facts.filter(Boolean).join(" · ")),
    sessions.length ? table(["Device", "Address", "User agent", "Signed in", "Last used"], h("tbody", {}, sessions)) : "",
  ];
}

function historyRow(entry, choose) {
  const { device = {}, actor } = entry;
  return row([
    h("button", { class: "link", title: "Show the account at this time", onclick: () => choose(entry.occurredAt) }, timeTag(entry.occurredAt)),
    entry.revokedReason ? ["Revoked ", reasonTag(entry.revokedReason)] : entry.summary,
    [device.platform, " ", short(entry.familyId)], device.ipAddress, foreign(device.userAgent),
    [actor.kind === "admin" && ["admin ", short(actor.id), " "], entry.count > 1 && ["until ", timeTag(entry.until)], foreign(entry.comment)],
    short(entry.traceId),
  ], { class: markOf(entry) });
}
