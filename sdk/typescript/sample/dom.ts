import { IdentityError } from "@pin/identity";

export function find(selector: string, root: ParentNode = document): HTMLElement {
  const found = root.querySelector<HTMLElement>(selector);
  if (!found) throw new Error(`The page lacks ${selector}`);
  return found;
}

export const field = (selector: string) => find(selector) as HTMLInputElement;

/** Makes a line for a list. Everything goes in as text, since people choose some of it. */
export function row(title: string, detail: string, end?: Node | string): HTMLElement {
  const item = find("li", (find("#row") as HTMLTemplateElement).content).cloneNode(true) as HTMLElement;
  find("b", item).textContent = title;
  find("small", item).textContent = detail;
  if (end) item.append(end);
  return item;
}

export function button(label: string, action: () => Promise<unknown>): HTMLElement {
  const made = Object.assign(document.createElement("button"), { textContent: label, className: "quiet" });
  on(made, action);
  return made;
}

/** Runs an action when a form is sent or a button pressed, one at a time, and shows its failure in the same card. */
export function on(target: HTMLElement, action: () => Promise<unknown>): void {
  target.addEventListener(target instanceof HTMLFormElement ? "submit" : "click", (event) => {
    event.preventDefault();
    if (target.ariaBusy) return;
    const alert = find(".error", target.closest(".card") ?? document);
    alert.textContent = "";
    target.ariaBusy = "true";
    action()
      .catch((error: unknown) => (alert.textContent = explain(error)))
      .finally(() => (target.ariaBusy = null));
  });
}

function explain(error: unknown): string {
  if (error instanceof IdentityError) {
    return error.code === "SIGNED_OUT" ? "" : Object.values(error.errors ?? {}).flat().join(" ") || error.message;
  }
  if (error instanceof Error && error.name === "NotAllowedError") return "No passkey was used.";
  if (error instanceof Error && error.name === "InvalidStateError") return "This device already has a passkey for your account.";
  return error instanceof Error ? error.message : "Something went wrong.";
}

export const when = (time: string) =>
  new Date(time).toLocaleString("en", { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });
