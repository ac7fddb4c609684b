import { attempt, handle, lastNotice } from "./actions.js";
import * as adminActions from "./admin-actions.js";
import { BASE, href, type Query } from "./api.js";
import * as denials from "./denials.js";
import { byId, card, fill, h, note, type Child } from "./dom.js";
import * as failures from "./failures.js";
import { find } from "./find.js";
import * as findings from "./findings.js";
import * as requests from "./requests.js";
import * as revocations from "./revocations.js";
import * as search from "./search.js";
import { finishSignIn, may, resume, signInView, type Power } from "./session.js";
import * as staff from "./staff.js";
import { LOCAL_ZONE, ZONE } from "./time.js";
import * as users from "./user.js";

/** A view's head needs no service, so its form is there to mend a bad filter. Its body shows whole or not at all. */
interface View {
  head?: (query: Query) => Child;
  body: (query: Query, id: string) => Promise<Child>;
}

const start: View = {
  body() {
    who.focus();
    return Promise.resolve([h("h1", {}, "Desk"),
      card("Who is calling?", note("Type their phone number into the box above. A former one works too."))]);
  },
};

const VIEWS: Partial<Record<string, View>> = {
  desk: start, findings, revocations, failures, denials, requests, "admin-actions": adminActions, staff, search, users,
};

/** The first that someone may see is where they open. */
const TABS: [section: string, label: string, ...anyOf: Power[]][] = [
  ["findings", "Findings", "search"], ["desk", "Desk", "help"], ["requests", "Requests", "help", "search", "supervise"],
  ["revocations", "Revocations", "search"], ["failures", "Failed sign-ins", "search"], ["denials", "Deny list", "search"],
  ["admin-actions", "What staff did", "audit"], ["staff", "Staff", "supervise"],
];

const query = Object.fromEntries([...new URLSearchParams(location.search)].filter(([, value]) => value));
const [, asked = "", id = ""] = location.pathname.slice(BASE.length).split("/");
const main = byId("view"), content = h("div"), who = byId("sought") as HTMLInputElement, zone = byId("zone") as HTMLSelectElement;

async function show() {
  if (!(await resume())) {
    fill(main, await signInView());
    return;
  }
  const tabs = TABS.filter(([, , ...anyOf]) => anyOf.some(may)), section = asked || tabs[0]?.[0], view = VIEWS[section ?? ""];
  fill(byId("tabs"), tabs.map(([name, label]) => h("a", { href: href(`/${name}`), "aria-current": name === section && "page" }, label)));
  document.body.classList.add("signed-in");
  if (!view) throw new Error("The console has no such page.");
  if (!content.isConnected) fill(main, lastNotice(), view.head?.(query), content);
  fill(content, await view.body(query, encodeURIComponent(id)));
  main.querySelector(".sought")?.scrollIntoView({ block: "nearest" });
}

const arrive = () => finishSignIn().catch(async (error: unknown) => {
  fill(main, await signInView());
  throw error;
});

byId("find").addEventListener("submit", handle(() => find(who.value.trim(), byId("found"))) as EventListener);
fill(zone, [...new Set(["UTC", LOCAL_ZONE])].map((name) => h("option", { value: name, selected: name === ZONE }, `Times in ${name}`)));
zone.addEventListener("change", () => {
  localStorage.setItem("zone", zone.value);
  location.reload();
});
attempt(() => {
  main.ariaBusy = "true";
  return (asked === "enter" || asked === "callback" ? arrive() : show()).finally(() => (main.ariaBusy = null));
});
