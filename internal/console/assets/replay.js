import { attempt } from "./actions.js";
import { get, queryString } from "./api.js";
import { field, h, row, table } from "./dom.js";
import { DAY, HOUR, ZONE, endOfSecond, fromInput, iso, plain, timeTag, toInput, zoned } from "./time.js";
import { learnAgents, placeOf, short } from "./values.js";

// replayOf shows the account at an instant. Nothing moves until the service has answered, so the parts never disagree.
export function replayOf(story, from, to, onShown) {
  let at;
  async function show(time, isCurrent = () => true) {
    const answer = await get(`/cases/${story.userId}/state`, { at: time });
    await learnAgents(answer.sessions.map((s) => s.device));
    if (!isCurrent()) return;
    at = time;
    state.replaceChildren(...describe(answer));
    onShown(at);
  }
  const choose = (time, then) => attempt(async (isCurrent) => {
    try {
      await show(time, isCurrent);
      if (isCurrent()) then?.();
    } finally {
      if (isCurrent()) setControls();
    }
  });
  function setControls() {
    slider.value = Date.parse(at);
    slider.setAttribute("aria-valuetext", plain(at));
    if (document.activeElement !== exact) exact.value = toInput(at);
  }

  const state = h("div", { id: "state", tabindex: -1, "aria-live": "polite" });
  const slider = h("input", {
    id: "slider", type: "range", min: from, max: to, step: "any", "aria-label": "Show the account at this time", onchange: () => choose(iso(+slider.value)),
  });
  const exact = h("input", {
    id: "instant", type: "datetime-local", step: 1, onblur: setControls, onchange: () => exact.value && choose(endOfSecond(fromInput(exact.value))),
  });
  const times = story.history.map((e) => e.occurredAt);
  const jump = (id, label, find) => h("button", { id, onclick: () => choose(find() ?? at) }, label);
  const zoom = (label, span) => h("button", {
    onclick: () => location.assign(queryString({ at, from: span && iso(Date.parse(at) - span / 2), to: span && iso(Date.parse(at) + span / 2) })),
  }, label);
  return {
    choose, state, start: (time) => show(time).then(setControls),
    controls: [
      h("div", { class: "lane under" }, h("div"), slider),
      h("div", { class: "controls" },
        jump("previous", "← Previous event", () => times.findLast((time) => Date.parse(time) < Date.parse(at))),
        field(ZONE, exact),
        jump("next", "Next event →", () => times.find((time) => Date.parse(time) > Date.parse(at))),
        h("span", { class: "zoom" }, h("span", { class: "muted" }, "Zoom to"), zoom("an hour", HOUR), zoom("a day", DAY), zoom("all", 0))),
    ],
  };
}

function describe(state) {
  const facts = state.facts.join(" · ").replace("{time}", plain(state.lockoutUntil));
  const sessions = state.sessions.map((s) => row([[s.device.platform, " ", short(s.familyId)], placeOf(s.device), timeTag(s.signedInAt), timeTag(s.createdAt)]));
  return [
    h("h3", {}, "At ", timeTag(state.at), ` ${ZONE}: `, facts),
    sessions.length ? table(["Session", "From", zoned("Signed in"), zoned("Last used")], h("tbody", {}, sessions)) : "",
  ];
}
