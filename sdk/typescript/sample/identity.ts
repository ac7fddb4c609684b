import { browserDevice, IdentityClient, unwrap, type Demand } from "@pin/identity";
import { field, find, on } from "./dom.js";

export const identity = new IdentityClient({ url: location.origin, device: browserDevice(), language: "en", onStepUp: askForProof });

/** Sends a code, and shows the SMS as a phone would. Only `identity dev` has the route that reads it. */
export async function sendCode(phoneNumber: string, screen: HTMLElement): Promise<string> {
  const { signInConfirmationRequestId } = await identity.requestCode(phoneNumber);
  const sms = await fetch(`/dev/sms?phoneNumber=${encodeURIComponent(phoneNumber)}`);
  screen.textContent = sms.ok ? ((await sms.json()) as { text: string }).text : "No SMS went to this number.";
  return signInConfirmationRequestId;
}

export const stepUpDialog = find("#step-up") as HTMLDialogElement;
let signInConfirmationRequestId = "";

/** Offers a passkey if the account has one. Otherwise an SMS code does, unless the route asks for more. */
async function askForProof({ level }: Demand): Promise<boolean> {
  const { hasPasskey = false, phoneNumber } = await unwrap(identity.api.GET("/api/investors/me"));
  if (!hasPasskey && level === "aal2") throw new Error("A withdrawal needs a passkey. Add one first.");
  if (!hasPasskey) signInConfirmationRequestId = await sendCode(phoneNumber ?? "", find("#step-up .sms p"));
  find("#prove-by-passkey").hidden = !hasPasskey;
  find("#prove-by-code").hidden = hasPasskey;
  find(".error", stepUpDialog).textContent = field("#proof-code").value = stepUpDialog.returnValue = "";
  stepUpDialog.showModal();
  await new Promise((closed) => stepUpDialog.addEventListener("close", closed, { once: true }));
  return stepUpDialog.returnValue === "proved";
}

on(find("#prove-by-passkey"), async () => {
  await identity.stepUp("passkey");
  stepUpDialog.close("proved");
});

on(find("#prove-by-code"), async () => {
  await identity.stepUp({ signInConfirmationRequestId, confirmationCode: field("#proof-code").value });
  stepUpDialog.close("proved");
});
