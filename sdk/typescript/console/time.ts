import { count, h, percent } from "./dom.js";

export const MINUTE = 60_000, HOUR = 60 * MINUTE, DAY = 24 * HOUR;

const YEAR = 365 * DAY;
const STEPS = [1000, 5000, 15_000, MINUTE, 5 * MINUTE, 15 * MINUTE, HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR, DAY, 2 * DAY, 7 * DAY, 30 * DAY];

type Time = string | number;

export const LOCAL_ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;

// Times are shown and typed in this zone. A URL always has them with an offset.
export const ZONE = localStorage.getItem("zone") === LOCAL_ZONE ? LOCAL_ZONE : "UTC";

export const zoned = (label: string) => `${label} (${ZONE})`;

export const iso = (time: Time) => new Date(time).toISOString().replace(".000", "");

const offsetAt = (time: Time) => (ZONE === "UTC" ? 0 : -new Date(time).getTimezoneOffset() * MINUTE);

export const toInput = (time?: Time) => (time ? iso(+new Date(time) + offsetAt(time)).slice(0, 19) : "");

export const fromInput = (value?: string) => value && iso(ZONE === "UTC" ? value + "Z" : value);

export const plain = (time: Time) => toInput(time).replace("T", " ");

export function lengthWords(seconds: number) {
  const span = seconds * 1000;
  return span % DAY === 0 ? count(span / DAY, "day") : span % HOUR === 0 ? count(span / HOUR, "hour")
    : count(Math.ceil(span / MINUTE), "minute");
}

export const timeTag = (time: Time) => h("time", { datetime: iso(time), title: iso(time) }, plain(time));

// fromURL keeps the text, since a Date would lose its microseconds.
export function fromURL(name: string, text?: string) {
  if (!text) return undefined;
  const time = text.replace(/^(.{10}) /, "$1T").replace(" ", "+"); // a plus that was not escaped arrives as a space
  const [, clock = "", seconds = ":00", offset] =
    /^(\d{4}-\d\d-\d\d(?:T\d\d:\d\d)?)(:\d\d(?:\.\d+)?)?(Z|[+-]\d\d:\d\d)?$/.exec(time) ?? [];
  const whole = clock.padEnd(16, "T00:00") + seconds;
  if (!clock || isNaN(Date.parse(whole + (offset ?? ""))) || !iso(whole + "Z").startsWith(clock)) {
    throw new Error(`“${text}” in the address is not a time. Write ${name}=2026-03-03T14:00:00Z, or leave it out.`);
  }
  return offset ? whole + offset : fromInput(whole);
}

// Tables show whole seconds, so a second that is typed must include all that happened in it.
export const endOfSecond = (time: string) => time.replace(/(T\d\d:\d\d:\d\d)(?=[Z+-])/, "$1.999999");

// stepFor is the smallest round step that cuts a span into at most so many parts.
export const stepFor = (span: number, parts: number) => STEPS.find((step) => span / step <= parts) ?? YEAR;

export const roundDown = (time: number, step: number) => Math.floor((time + offsetAt(time)) / step) * step - offsetAt(time);

export function timeAxis(from: number, to: number) {
  const step = stepFor(to - from, Math.min(9, innerWidth / 90)), ticks = [];
  for (let time = roundDown(from, step) + step; time < to - (to - from) / 25; time += step) {
    const style: Intl.DateTimeFormatOptions = step >= 30 * DAY ? { month: "short", year: "numeric" }
      : step >= DAY || roundDown(time, DAY) === time ? { day: "numeric", month: "short" }
      : { timeStyle: step < MINUTE ? "medium" : "short" };
    const label = new Date(step >= DAY ? time + 2 * HOUR : time); // a change of clocks must not shift the date
    ticks.push(h("span", { style: { left: percent((time - from) / (to - from)) } },
      label.toLocaleString("en-GB", { timeZone: ZONE, ...style })));
  }
  return h("div", { class: "ticks", "aria-hidden": true }, ticks);
}
