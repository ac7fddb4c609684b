import { attempt, handle } from "./actions.js";
import * as adminActions from "./admin-actions.js";
import { h, nodes } from "./dom.js";
import * as failures from "./failures.js";
import { find } from "./find.js";
import * as revocations from "./revocations.js";
import * as search from "./search.js";
import { LOCAL_ZONE, ZONE } from "./time.js";
import * as users from "./user.js";

const byId = (id) => document.getElementById(id);
const query = Object.fromEntries([...new URLSearchParams(location.search)].filter(([, value]) => value));
const [, section, id] = location.pathname.split("/");

document.querySelector(`nav a[href="/${CSS.escape(section)}"]`)?.setAttribute("aria-current", "page");
byId("find").addEventListener("submit", handle(() => find(byId("find").elements.who.value.trim(), byId("found"))));
byId("zone").append(...[...new Set(["UTC", LOCAL_ZONE])].map((zone) => h("option", { value: zone, selected: zone === ZONE }, `Times in ${zone}`)));
byId("zone").addEventListener("change", (event) => {
  localStorage.zone = event.target.value;
  location.reload();
});

// A view's head needs no service, so its form is there to mend a bad filter. Its body shows whole or not at all.
const { head, body } = { "": revocations, failures, "admin-actions": adminActions, search, users }[section];
const view = byId("view"), content = h("div");
attempt(async () => {
  view.setAttribute("aria-busy", true);
  try {
    if (!content.isConnected) view.append(nodes(head(query), content));
    content.replaceChildren(nodes(await body(query, id)));
    view.querySelector(".sought")?.scrollIntoView({ block: "nearest" });
  } finally {
    view.removeAttribute("aria-busy");
  }
});
