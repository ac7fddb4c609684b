// What scripts add to the hosted pages. All but passkeys and copying works without them.
import { offerPasskeys } from "./passkeys.js";

function showLocalTimes(): void {
  for (const time of document.querySelectorAll("time")) {
    time.textContent = new Date(time.dateTime).toLocaleString(document.documentElement.lang, { dateStyle: "medium", timeStyle: "short" });
  }
}

function countDown(form: HTMLFormElement): void {
  const button = form.querySelector("button");
  const seconds = form.querySelector("[data-seconds]");
  if (!button || !seconds) return;
  const end = Date.now() + Number(form.dataset.wait) * 1000;
  const tick = () => {
    const left = Math.ceil((end - Date.now()) / 1000);
    button.disabled = left > 0;
    seconds.textContent = String(left);
    if (left > 0) setTimeout(tick, 250);
    else seconds.parentElement?.remove();
  };
  tick();
}

/** A second click would cancel the first request, and lose its answer. */
function sendOnce(form: HTMLFormElement): void {
  form.addEventListener("submit", (event) => {
    if (form.ariaBusy) event.preventDefault();
    form.ariaBusy = "true";
    setTimeout(() => (form.ariaBusy = null), 5000);
  });
}

function offerCopy(button: HTMLButtonElement): void {
  button.hidden = !window.isSecureContext; // only such a page has a clipboard
  button.addEventListener("click", () => {
    const codes = [...document.querySelectorAll(".codes code")].map((code) => code.textContent);
    navigator.clipboard.writeText(codes.join("\n")).then(
      () => (button.textContent = button.dataset.copied ?? ""),
      () => (button.textContent = button.dataset.notCopied ?? ""),
    );
  });
}

showLocalTimes();
document.querySelectorAll<HTMLButtonElement>("button[data-copied]").forEach(offerCopy);
document.querySelectorAll<HTMLFormElement>("form[data-wait]").forEach(countDown);
document.querySelectorAll<HTMLFormElement>("form:not([data-passkey])").forEach(sendOnce);
document.querySelectorAll<HTMLFormElement>("form[data-passkey]").forEach(offerPasskeys);

// A page that the browser has kept for Back may be the last person's.
addEventListener("pageshow", ({ persisted }) => {
  if (persisted) location.reload();
});
addEventListener("pagehide", ({ persisted }) => {
  if (persisted) document.body.replaceChildren();
});
