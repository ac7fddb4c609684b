// What someone has typed, ticked and opened on each page of this tab. It outlasts a reload, a look elsewhere and a new sign-in.
import { HOUR } from "./time.js";

const STORED_AS = "pin-drafts";
/** An older one is of another call. */
const LIFE = 2 * HOUR;

interface Drafts {
  person: string;
  /** The page that is open, or was open last, and its whole address. */
  page: string;
  address: string;
  pages: Partial<Record<string, { at: number; values: Partial<Record<string, string>> }>>;
}

const stored = () => JSON.parse(sessionStorage.getItem(STORED_AS) ?? "null") as Drafts | null;
const store = (drafts: Drafts) => sessionStorage.setItem(STORED_AS, JSON.stringify(drafts));

export const forgetAllDrafts = () => sessionStorage.clear();

export function openDraft(person: string) {
  if (stored()?.person !== person) forgetAllDrafts();
  const page = location.pathname + (location.pathname.endsWith("/search") ? location.search : "");
  const recent = Object.entries(stored()?.pages ?? {}).filter(([, draft]) => draft && Date.now() - draft.at < LIFE);
  store({ person, page, address: location.href, pages: Object.fromEntries(recent) });
}

function valuesNow() {
  const drafts = stored();
  return drafts?.pages[drafts.page]?.values ?? {};
}

function setValues(values: Partial<Record<string, string>>) {
  const drafts = stored();
  if (drafts) store({ ...drafts, pages: { ...drafts.pages, [drafts.page]: { at: Date.now(), values } } });
}

export const recall = (name: string) => valuesNow()[name];

export const remember = (name: string, value: string) => setValues({ ...valuesNow(), [name]: value });

export const forgetDraft = () => setValues({});

/** The page that was open last, if work is waiting there. */
export const unfinished = () => (Object.values(valuesNow()).some(Boolean) ? stored() : null);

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
