import { h, percent } from "./dom.js";
import { plain, timeAxis } from "./time.js";
import { placeOf, reasonTag, short } from "./values.js";

const MARKS = {
  failure: "failed sign-in", lockout: "lockout", changed: "number, email or factor changed", admin: "admin action", moved: "new address or device",
};

// lanesOf draws one lane per device under one for the account, and returns how to move their cursor.
export function lanesOf(story, from, to, choose, soughtSession) {
  const share = (time) => Math.min(1, Math.max(0, (new Date(time) - from) / (to - from)));
  const marks = (events) => events.filter((e) => from <= Date.parse(e.occurredAt) && Date.parse(e.occurredAt) <= to).map((e) => h("i", {
    class: `mark ${e.mark}`, style: { left: percent(share(e.occurredAt)) }, onclick: () => choose(e.occurredAt),
    title: `${plain(e.occurredAt)} ${e.summary} ${e.origin.ipAddress ?? ""}`,
  }));
  const lane = (classes, label, ...track) => h("div", { class: `lane ${classes}` }, h("div", {}, label), h("div", { class: "track" }, track));
  const deviceLane = ({ first, end, outcome, moves }) => lane(outcome + (first.familyId === soughtSession ? " sought" : ""),
    [h("strong", {}, first.device?.platform, " ", short(first.familyId)), " ", reasonTag(outcome), h("small", {}, placeOf(first.device))],
    h("i", {
      class: Date.parse(end) > to ? "span unfinished" : "span", title: `${first.summary}, ${plain(first.occurredAt)} to ${plain(end)}`,
      style: { left: percent(share(first.occurredAt)), width: percent(share(end) - share(first.occurredAt)) },
    }), marks(moves));

  const lanes = h("div", { id: "lanes", tabindex: 0, role: "group", "aria-label": "Devices over time. The history below has the same facts." },
    lane("", h("strong", {}, "Account"), marks(story.history.filter((e) => e.mark && e.mark !== "moved"))),
    story.lanes.filter((l) => Date.parse(l.end) >= from && Date.parse(l.first.occurredAt) <= to).map(deviceLane));
  return {
    moveCursor: (time) => lanes.style.setProperty("--cursor", percent(share(time))),
    figure: [
      h("p", { class: "legend" }, Object.entries(MARKS).map(([kind, label]) => h("span", {}, h("i", { class: `mark ${kind}` }), label))),
      lanes, h("div", { class: "lane under" }, h("div"), timeAxis(from, to)),
    ],
  };
}
