import { field, find, on } from "./dom.js";
import { identity, sendCode } from "./identity.js";

let signInConfirmationRequestId = "";

export function showStep(step: "phone" | "code"): void {
  find("#ask-phone").hidden = step !== "phone";
  find("#ask-code").hidden = step !== "code";
  field("#code").value = "";
}

on(find("#send-code"), async () => {
  signInConfirmationRequestId = await sendCode(field("#phone").value, find("#ask-code .sms p"));
  find("#notice").textContent = "";
  showStep("code");
  find("#code").focus();
});

on(find("#confirm-code"), async () => {
  const { status } = await identity.signIn({
    phoneNumber: field("#phone").value,
    firstName: field("#name").value,
    signInConfirmationRequestId,
    confirmationCode: field("#code").value,
  });
  if (status === "needs-second-factor") throw new Error("This account has strong sign-in. Go back and use its passkey.");
});

on(find("#use-passkey"), () => identity.signInWithPasskey());

find("#back").addEventListener("click", () => showStep("phone"));
