import { h, percent } from "./dom.js";
import { plain, timeAxis } from "./time.js";
import { placeOf, reasonTag, short } from "./values.js";

// lanesOf draws the figure that the console has laid out, and returns how to move its cursor.
export function lanesOf({ legend, account, devices }, from, to, choose, soughtSession) {
  const marks = (placed) => placed.map((e) => h("i", {
    class: `mark ${e.mark}`, style: { left: `${e.left}%` }, onclick: () => choose(e.occurredAt),
    title: `${plain(e.occurredAt)} ${e.summary} ${e.origin.ipAddress ?? ""}`,
  }));
  const lane = (classes, label, ...track) => h("div", { class: `lane ${classes}` }, h("div", {}, label), h("div", { class: "track" }, track));
  const deviceLane = ({ first, end, outcome, ...bar }) => lane(outcome + (first.familyId === soughtSession ? " sought" : ""),
    [h("strong", {}, first.device?.platform, " ", short(first.familyId)), " ", reasonTag(outcome), h("small", {}, placeOf(first.device))],
    h("i", {
      class: bar.unfinished ? "span unfinished" : "span", title: `${first.summary}, ${plain(first.occurredAt)} to ${plain(end)}`,
      style: { left: `${bar.left}%`, width: `${bar.width}%` },
    }), marks(bar.marks));
  const lanes = h("div", { id: "lanes", tabindex: 0, role: "group", "aria-label": "Devices over time. The history below has the same facts." },
    lane("", h("strong", {}, "Account"), marks(account)), devices.map(deviceLane));
  return {
    moveCursor: (time) => lanes.style.setProperty("--cursor", percent(Math.min(1, Math.max(0, (new Date(time) - from) / (to - from))))),
    figure: [
      h("p", { class: "legend" }, legend.map(({ mark, label }) => h("span", {}, h("i", { class: `mark ${mark}` }), label))),
      lanes, h("div", { class: "lane under" }, h("div"), timeAxis(from, to)),
    ],
  };
}
