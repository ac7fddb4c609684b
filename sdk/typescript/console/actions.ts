import { newKey, Refusal } from "./api.js";
import { byId, field, fill, h, type Child } from "./dom.js";
import { kept, remember } from "./draft.js";

const SLOW = 3000;
const banner = byId("error");
let latest: symbol | undefined;

function say(message: string, retry?: () => void) {
  fill(banner, h("span", {}, message), retry && h("button", { onclick: retry }, "Retry"),
    h("button", { onclick: () => (banner.hidden = true) }, "Close"));
  banner.hidden = false;
}

type Action = (isCurrent: () => boolean) => Promise<unknown>;

/** Runs an action, and says so in view if it is slow or fails. A later attempt overtakes it, and the action can ask whether one has. */
export function attempt(action: Action): void {
  const mine = (latest = Symbol()), isCurrent = () => latest === mine, retry = () => attempt(action);
  const slow = setTimeout(() => {
    if (isCurrent()) say("The service is slow to answer. Still waiting…", retry);
  }, SLOW);
  action(isCurrent)
    .then(() => {
      if (isCurrent()) banner.hidden = true;
    }, (error: unknown) => {
      if (isCurrent()) say((error as Error).message, error instanceof Refusal && error.passes ? retry : undefined);
    })
    .finally(() => clearTimeout(slow));
}

/** Makes an attempt of an event. A double click counts once. */
export const handle = (action: Action) => (event: UIEvent) => {
  event.preventDefault();
  if (!(event.detail > 1)) attempt(action);
};

export const reasonInput = (keptAs: string) =>
  kept(`${keptAs}/reason`, h("input", { name: "reason", required: true, maxlength: 512, autocomplete: "off" }));

/** Every change needs a reason. Its key stays the same for as long as the form does, so that a retry does nothing twice. */
export function changeForm(keptAs: string, label: string, change: (reason: string, key: string) => Promise<unknown>, ...more: Child[]) {
  let key = newKey();
  const reason = reasonInput(keptAs), submit = () => change(reason.value, key).then(() => remember(`${keptAs}/reason`, ""));
  return h("form", { class: "change", oninput: () => (key = newKey()), onsubmit: handle(submit) },
    more, field("Reason, for the ledger", reason), h("button", { class: "primary" }, label));
}

const NOTICE = "pin-notice";

/** Loads the page again, so that all of it shows what was done. */
export function done(notice: string) {
  sessionStorage.setItem(NOTICE, notice);
  location.reload();
}

export function lastNotice(): Child {
  const notice = sessionStorage.getItem(NOTICE);
  sessionStorage.removeItem(NOTICE);
  return notice && h("p", { id: "notice", class: "verdict good", role: "status" }, notice);
}
