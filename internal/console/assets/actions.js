import { Passing } from "./api.js";
import { h } from "./dom.js";

const SLOW = 3000;
const banner = document.getElementById("error");
let latest;

function say(message, retry) {
  banner.replaceChildren(h("span", {}, message), retry ? h("button", { onclick: retry }, "Retry") : "",
    h("button", { onclick: () => (banner.hidden = true) }, "Close"));
  banner.hidden = false;
}

// attempt runs an action, and says so in view if it is slow or fails. A later attempt overtakes it, and the action can ask whether one has.
export async function attempt(action) {
  const mine = (latest = Symbol()), isCurrent = () => latest === mine, retry = () => attempt(action);
  const slow = setTimeout(() => isCurrent() && say("The service is slow to answer. Still waiting…", retry), SLOW);
  try {
    await action(isCurrent);
    if (isCurrent()) banner.hidden = true;
  } catch (error) {
    if (isCurrent()) say(error.message, error instanceof Passing && retry);
  } finally {
    clearTimeout(slow);
  }
}

// handle makes an attempt of an event. A double click counts once.
export const handle = (action) => (event) => {
  event.preventDefault();
  if (!(event.detail > 1)) attempt(action);
};

export function save(name, blob) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}
