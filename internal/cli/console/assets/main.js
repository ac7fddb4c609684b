import { findUser, reporting } from "./api.js";
import { adminActionsView, revocationsView } from "./lists.js";
import { userView } from "./user.js";

const view = document.getElementById("view");
const query = Object.fromEntries(new URLSearchParams(location.search));
const [, section, id] = location.pathname.split("/");

document.querySelector(`nav a[href="/${CSS.escape(section)}"]`)?.setAttribute("aria-current", "page");
document.getElementById("find").addEventListener("submit", reporting(async (event) => {
  location.assign("/users/" + (await findUser(event.target.elements.who.value.trim())));
}));

await reporting(() => {
  if (section === "users") return userView(view, id, query);
  return section ? adminActionsView(view, query) : revocationsView(view, query);
})();
view.removeAttribute("aria-busy");
