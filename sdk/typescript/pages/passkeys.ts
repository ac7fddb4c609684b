import {
  browserSupportsWebAuthn,
  browserSupportsWebAuthnAutofill,
  startAuthentication,
  startRegistration,
  type PublicKeyCredentialCreationOptionsJSON,
  type PublicKeyCredentialRequestOptionsJSON,
} from "@simplewebauthn/browser";

/** A challenge lives five minutes, and the page may stay open longer. */
const renewEvery = 4 * 60_000;

async function optionsFor(form: HTMLFormElement): Promise<unknown> {
  const url = form.dataset.options ?? document.body.dataset.passkeyOptions ?? "";
  const tie = form.elements[0] as HTMLInputElement;
  const body = form.dataset.options ? new URLSearchParams({ [tie.name]: tie.value }) : null;
  const answer = await fetch(url, { method: "POST", body, redirect: "manual" });
  if (answer.type === "opaqueredirect") location.reload(); // the page then says why, or asks for a proof
  return ((await answer.json()) as { publicKey: unknown }).publicKey;
}

async function ask(form: HTMLFormElement, useBrowserAutofill: boolean): Promise<void> {
  const options = await optionsFor(form);
  const credential =
    form.dataset.passkey === "add"
      ? await startRegistration({ optionsJSON: options as PublicKeyCredentialCreationOptionsJSON })
      : await startAuthentication({ optionsJSON: options as PublicKeyCredentialRequestOptionsJSON, useBrowserAutofill });
  (form.elements.namedItem("value") as HTMLInputElement).value = JSON.stringify(credential);
  form.submit();
}

export function offerPasskeys(form: HTMLFormElement): void {
  if (!browserSupportsWebAuthn()) return;
  form.hidden = false;
  const failure = form.querySelector<HTMLElement>(".refusal");

  // After a refusal it waits to be asked, or an authenticator that answers by itself would try for ever.
  const autofill = async () => {
    const hasField = document.querySelector("input[autocomplete$=webauthn]") && !document.querySelector("#refusal");
    if (hasField && !form.ariaBusy && (await browserSupportsWebAuthnAutofill())) await ask(form, true);
  };
  const offerInField = () => void autofill().catch(() => undefined); // the button remains
  offerInField();
  setInterval(offerInField, renewEvery);

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (form.ariaBusy || !failure) return;
    form.ariaBusy = "true";
    failure.hidden = true;
    ask(form, false).catch(() => {
      form.ariaBusy = null;
      failure.hidden = false;
      offerInField();
    });
  });
}
