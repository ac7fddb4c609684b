import { queryString } from "./api.js";
import { count, h, reasonTag, svg } from "./dom.js";
import { iso, plain, timeAxis } from "./time.js";

export const REASONS = [
  "TokenReuse", "AdminBlock", "SecurityReset", "UserDeleted", "CredentialsChanged", "SessionLimit", "UserRevokedAll", "UserLogout",
];

const WIDTH = 1160, LEFT = 52, RIGHT = 24, TOP = 20, BOTTOM = 200;

// revocationChart stacks the reasons in a bar per step. A bar links to its own stretch of time.
export function revocationChart(counts, from, to, step, filter) {
  const sum = (items) => items.reduce((total, item) => total + item.count, 0);
  const bars = [...Map.groupBy(counts, (item) => Date.parse(item.from))];
  const peak = Math.max(0, ...bars.map(([, items]) => sum(items)));
  const unit = [1, 2, 5, 10].map((n) => n * 10 ** Math.floor(Math.log10(Math.max(peak, 4) / 4))).find((n) => 4 * n >= peak);
  const end = from + Math.ceil((to - from) / step) * step;
  const x = (time) => LEFT + ((time - from) / (end - from)) * (WIDTH - LEFT - RIGHT);
  const y = (n) => BOTTOM - (n / (4 * unit)) * (BOTTOM - TOP);

  const bar = ([time, items]) => {
    const label = `${plain(time)}: ${items.map((item) => `${item.count} ${item.revokedReason}`).join(", ")}`;
    const width = Math.max(2, x(time + step) - x(time) - 1);
    let below = 0;
    items.sort((a, b) => REASONS.indexOf(a.revokedReason) - REASONS.indexOf(b.revokedReason));
    return svg("a", { href: queryString({ ...filter, from: iso(time), to: iso(time + step) }), "aria-label": label },
      svg("title", {}, label),
      items.map((item) => svg("rect", { class: `bar ${item.revokedReason}`, x: x(time), width, y: y((below += item.count)), height: y(0) - y(item.count) })),
      below > peak / 3 && svg("text", { class: "peak", x: x(time) + width / 2, y: y(below) - 5, "text-anchor": "middle" }, below.toLocaleString("en")));
  };
  const totals = Map.groupBy(counts, (item) => item.revokedReason);
  return [
    h("p", { class: "legend" }, h("strong", {}, count(sum(counts), "revocation")),
      REASONS.filter((reason) => totals.has(reason)).map((reason) =>
        h("a", { href: queryString({ ...filter, reason }) }, reasonTag(reason), " ", sum(totals.get(reason)).toLocaleString("en")))),
    svg("svg", { id: "chart", viewBox: `0 0 ${WIDTH} ${BOTTOM + 26}`, role: "group", "aria-label": "Revocations over time, by reason" },
      [0, 1, 2, 3, 4].map((i) => [
        svg("line", { class: "grid", x1: LEFT, x2: WIDTH - RIGHT, y1: y(i * unit), y2: y(i * unit) }),
        svg("text", { class: "axis", x: LEFT - 8, y: y(i * unit) + 4, "text-anchor": "end" }, (i * unit).toLocaleString("en")),
      ]),
      timeAxis(from, end, x, BOTTOM, BOTTOM), bars.map(bar)),
  ];
}
