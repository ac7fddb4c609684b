import { h, svg } from "./dom.js";

export const MINUTE = 60_000, HOUR = 60 * MINUTE, DAY = 24 * HOUR;

const STEPS = [1000, 5000, 15_000, MINUTE, 5 * MINUTE, 15 * MINUTE, HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR, DAY, 2 * DAY, 7 * DAY, 30 * DAY, 365 * DAY];

export const iso = (time) => new Date(time).toISOString();

export const plain = (time) => iso(time).slice(0, 19).replace("T", " ");

export const timeTag = (time) => h("time", { datetime: iso(time) }, plain(time));

export const toInput = (time) => (time && !isNaN(new Date(time)) ? iso(time).slice(0, 19) : "");

export const fromInput = (value) => value && iso(value + "Z").replace(".000", "");

// stepFor is the smallest round step that cuts a span into at most so many parts.
export const stepFor = (span, parts) => STEPS.find((step) => span / step <= parts) ?? STEPS.at(-1);

export function timeAxis(from, to, x, top, bottom) {
  const step = stepFor(to - from, 9), ticks = [];
  for (let time = Math.ceil(from / step) * step; time <= to; time += step) {
    const style = step >= 30 * DAY ? { month: "short", year: "numeric" }
      : time % DAY === 0 ? { day: "numeric", month: "short" }
      : { timeStyle: step < MINUTE ? "medium" : "short" };
    ticks.push(
      svg("line", { class: "grid", x1: x(time), x2: x(time), y1: top, y2: bottom + 4 }),
      svg("text", { class: "axis", x: x(time), y: bottom + 18, "text-anchor": "middle" },
        new Date(time).toLocaleString("en-GB", { timeZone: "UTC", ...style })),
    );
  }
  return ticks;
}
