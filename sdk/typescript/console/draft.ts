// What someone has typed, ticked and opened on each page of this tab. It outlasts a reload, a look elsewhere and a new sign-in.
// A value's name begins with its job and a slash, so that no job gets what was meant for another.
import { HOUR } from "./time.js";

const STORED_AS = "pin-drafts", CLEARED = "pin-drafts-cleared";
/** An older one is of another call. */
const LIFE = 2 * HOUR;

const page = location.pathname + (location.pathname.endsWith("/search") ? location.search : "");

type Values = Partial<Record<string, string>>;

interface Drafts {
  person: string;
  /** When any tab had last cleared them all. */
  cleared: string | null;
  /** The page that was opened last, and its whole address. */
  page: string;
  address: string;
  pages: Partial<Record<string, { at: number; values: Values }>>;
}

function stored() {
  const drafts = JSON.parse(sessionStorage.getItem(STORED_AS) ?? "null") as Drafts | null;
  if (!drafts || drafts.cleared === localStorage.getItem(CLEARED)) return drafts;
  sessionStorage.clear();
  return null;
}

const store = (drafts: Drafts) => sessionStorage.setItem(STORED_AS, JSON.stringify(drafts));

/** Each tab drops its own when it next looks. */
export const forgetAllDrafts = () => localStorage.setItem(CLEARED, String(Date.now()));

export function openDraft(person: string) {
  if (stored()?.person !== person) sessionStorage.clear();
  const recent = Object.entries(stored()?.pages ?? {}).filter(([, draft]) => draft && Date.now() - draft.at < LIFE);
  store({ person, cleared: localStorage.getItem(CLEARED), page, address: location.href, pages: Object.fromEntries(recent) });
}

const valuesOf = (page: string) => stored()?.pages[page]?.values ?? {};

function setValues(values: Values) {
  const drafts = stored();
  if (drafts) store({ ...drafts, pages: { ...drafts.pages, [page]: { at: Date.now(), values } } });
}

export const recall = (name: string) => valuesOf(page)[name];

/** Only a change makes a draft new again. */
export function remember(name: string, value: string) {
  if (value !== (recall(name) ?? "")) setValues({ ...valuesOf(page), [name]: value });
}

const jobOf = (name: string) => name.split("/")[0];

export const forgetJobOf = (name: string) =>
  setValues(Object.fromEntries(Object.entries(valuesOf(page)).filter(([other]) => jobOf(other) !== jobOf(name))));

/** The page that was open last, if work is waiting there. */
export const unfinished = () => (Object.values(valuesOf(stored()?.page ?? "")).some(Boolean) ? stored() : null);

/** Gives a control back what it held, and keeps what it is given. */
export function kept<Control extends HTMLInputElement | HTMLSelectElement>(name: string, control: Control): Control {
  const box = control instanceof HTMLInputElement && control.type === "checkbox" ? control : undefined, held = recall(name);
  if (held !== undefined) {
    if (box) box.checked = held !== "";
    else control.value = held;
  }
  control.addEventListener("input", () => remember(name, box ? (box.checked ? "on" : "") : control.value));
  return control;
}
