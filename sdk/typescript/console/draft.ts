// What someone has typed, ticked and opened on one page. It outlasts a reload and a new sign-in, and goes when they move on.
const STORED_AS = "pin-draft";

interface Draft {
  person: string;
  page: string;
  address: string;
  values: Partial<Record<string, string>>;
}

const stored = () => JSON.parse(sessionStorage.getItem(STORED_AS) ?? "null") as Draft | null;
let draft: Draft | undefined;

export function openDraft(person: string) {
  const page = location.pathname + (location.pathname.endsWith("/search") ? location.search : ""), last = stored();
  draft = { person, page, address: location.href, values: last?.person === person && last.page === page ? last.values : {} };
  sessionStorage.setItem(STORED_AS, JSON.stringify(draft));
}

export const forgetDraft = () => sessionStorage.removeItem(STORED_AS);

/** Where work is waiting, if any is. */
export function addressOfDraft() {
  const last = stored();
  return last && Object.values(last.values).some(Boolean) ? last.address : undefined;
}

export const recall = (name: string) => draft?.values[name];

export function remember(name: string, value: string) {
  if (!draft) return;
  draft.values[name] = value;
  sessionStorage.setItem(STORED_AS, JSON.stringify(draft));
}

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
