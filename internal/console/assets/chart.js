import { get, queryString } from "./api.js";
import { count, h, number, percent } from "./dom.js";
import { ZONE, iso, plain, stepFor, timeAxis } from "./time.js";

const sum = (items) => items.reduce((total, item) => total + item.count, 0);

// chartOf stacks the kinds in a bar per step, over exactly the filter's period. A bar links to its own stretch of time.
// key names the field that holds an item's kind, and legend shows a kind with its total.
export async function chartOf(path, filter, { noun, key, legend }) {
  const from = Date.parse(filter.from), to = Date.parse(filter.to), step = stepFor(to - from, Math.min(180, innerWidth / 10));
  const counts = (await get(path + "/counts", { ...filter, step: step / 1000 })).items;
  const end = from + Math.ceil((to - from) / step) * step, bars = [...Map.groupBy(counts, (item) => Date.parse(item.from))];
  const peak = Math.max(4, ...bars.map(([, items]) => sum(items)));
  const unit = [1, 2, 5, 10].map((n) => n * 10 ** Math.floor(Math.log10(peak / 4))).find((n) => 4 * n >= peak);

  const bar = ([time, items]) => {
    const label = `${plain(time)} ${ZONE}: ${items.map((item) => `${item.count} ${item[key]}`).join(", ")}`;
    const style = { left: percent((time - from) / (end - from)), width: percent(step / (end - from)), height: percent(sum(items) / (4 * unit)) };
    const href = queryString({ ...filter, from: iso(time), to: time + step < to ? iso(time + step) : filter.to });
    return h("a", { class: "bar", href, title: label, "aria-label": label, style },
      sum(items) > peak / 3 && h("b", { class: "peak" }, number(sum(items))),
      items.map((item) => h("i", { class: item[key], style: { flexGrow: item.count } })));
  };
  const totals = [...Map.groupBy(counts, (item) => item[key])].sort(([, a], [, b]) => sum(b) - sum(a));
  return [
    h("p", { class: "legend" }, h("strong", {}, count(sum(counts), noun)), totals.map(([kind, items]) => legend(kind, number(sum(items))))),
    h("div", { id: "chart", role: "group", "aria-label": `${noun}s over time` },
      h("div", { class: "plot" },
        [0, 1, 2, 3, 4].map((i) => h("span", { class: "level", style: { bottom: percent(i / 4) } }, h("span", {}, number(i * unit)))), bars.map(bar)),
      timeAxis(from, end)),
  ];
}
