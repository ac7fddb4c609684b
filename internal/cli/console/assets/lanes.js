import { h, svg } from "./dom.js";
import { plain, timeAxis } from "./time.js";

const WIDTH = 1160, LEFT = 232, RIGHT = 116, ROW = 44, MAX_LANES = 40;

const MARKS = {
  failure: { label: "wrong code, PIN or password", path: "M-4-4L4 4M4-4L-4 4" },
  lockout: { label: "lockout", path: "M0-7L7 6H-7Z" },
  admin: { label: "admin action", path: "M0-7L7 0L0 7L-7 0Z" },
  moved: { label: "new address or device", path: "M-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0" },
};

export function markOf(entry) {
  if (entry.type === "SessionRotatedEvent") return entry.count ? undefined : "moved";
  return { SignInFailedEvent: "failure", UserLockedOutEvent: "lockout", AdminActedEvent: "admin" }[entry.type];
}

function devicesOf(entries, now) {
  const devices = new Map();
  for (const entry of entries) {
    if (entry.type === "UserSignedInEvent") devices.set(entry.familyId, { first: entry, moves: [] });
    const device = devices.get(entry.familyId);
    if (!device) continue;
    if (markOf(entry) === "moved") device.moves.push(entry);
    if (entry.expiresAt) {
      const expiry = Date.parse(entry.expiresAt);
      Object.assign(device, expiry > now ? { end: now, outcome: "Active" } : { end: expiry, outcome: "Expired" });
    }
    if (entry.revokedReason) Object.assign(device, { end: Date.parse(entry.occurredAt), outcome: entry.revokedReason });
  }
  return [...devices.values()];
}

// lanes draws one lane per device under one for the account, and returns how to move its cursor.
export function lanes(entries, from, to, choose) {
  const visible = devicesOf(entries, Date.now()).filter((device) => device.end >= from && Date.parse(device.first.occurredAt) <= to);
  const devices = visible.slice(-MAX_LANES), bottom = (devices.length + 1) * ROW;
  const x = (time) => LEFT + Math.min(1, Math.max(0, (new Date(time) - from) / (to - from))) * (WIDTH - LEFT - RIGHT);
  const inView = (entry) => from <= Date.parse(entry.occurredAt) && Date.parse(entry.occurredAt) <= to;

  const mark = (entry, y) => svg("path", {
    class: `mark ${markOf(entry)}`, d: MARKS[markOf(entry)].path, transform: `translate(${x(entry.occurredAt)} ${y})`,
    onclick: () => choose(entry.occurredAt),
  }, svg("title", {}, `${plain(entry.occurredAt)} ${entry.summary} ${entry.device?.ipAddress ?? ""}`));

  const lane = (y, name, detail, attributes, ...children) => svg("g", attributes,
    svg("line", { class: "grid", x1: 0, x2: WIDTH, y1: y + ROW / 2, y2: y + ROW / 2 }),
    svg("svg", { width: LEFT - 16, y: y - ROW / 2, height: ROW },
      svg("title", {}, detail), svg("text", { class: "name", y: 19 }, name), svg("text", { class: "axis", y: 35 }, detail)),
    children);

  const deviceLane = ({ first, end, outcome, moves }, i) => {
    const y = (i + 1.5) * ROW, start = x(first.occurredAt), { platform, ipAddress = "", userAgent = "" } = first.device;
    return lane(y, `${platform} · ${first.familyId.slice(0, 8)}`, `${ipAddress} ${userAgent}`, { class: `lane ${outcome}` },
      svg("rect", { class: "span", x: start, y: y - 6, width: Math.max(3, x(end) - start), height: 12, rx: 3 },
        svg("title", {}, `${first.summary}, ${plain(first.occurredAt)} to ${plain(end)}`)),
      moves.filter(inView).map((entry) => mark(entry, y)),
      end <= to && outcome !== "Active" && svg("rect", { class: "bar", x: x(end) - 1, y: y - 10, width: 4, height: 20, rx: 1 }),
      svg("text", { class: "outcome", x: x(end) + 10, y: y + 4 }, end <= to || outcome === "Active" ? outcome : "ends later"));
  };

  const cursor = svg("line", { class: "cursor", y1: 0, y2: bottom });
  const onAccount = entries.filter((entry) => inView(entry) && markOf(entry) && markOf(entry) !== "moved");
  return {
    moveCursor: (time) => ["x1", "x2"].forEach((name) => cursor.setAttribute(name, x(time))),
    figure: [
      h("p", { class: "legend" },
        Object.entries(MARKS).map(([kind, { label, path }]) => h("span", {},
          svg("svg", { class: "key", viewBox: "-9 -9 18 18", "aria-hidden": true }, svg("path", { class: `mark ${kind}`, d: path })), label)),
        visible.length > MAX_LANES && h("strong", {}, `Showing the last ${MAX_LANES} of ${visible.length} devices`)),
      svg("svg", { id: "lanes", viewBox: `0 0 ${WIDTH} ${bottom + 24}`, role: "img", "aria-label": "Devices over time. The history below has the same facts." },
        timeAxis(from, to, x, 0, bottom), cursor,
        lane(ROW / 2, "Account", "failures and admin actions", {}, onAccount.map((entry) => mark(entry, markOf(entry) === "failure" ? 32 : 16))),
        devices.map(deviceLane)),
    ],
  };
}
