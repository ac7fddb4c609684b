import { showAccount } from "./account.js";
import { find } from "./dom.js";
import { identity, stepUpDialog } from "./identity.js";
import { showStep } from "./sign-in.js";

let wasSignedIn = false;

identity.subscribe(({ status }) => {
  find("#account").hidden = true; // until it is filled in for this person
  find("#sign-in").hidden = status !== "signed-out";
  find("#sign-out").hidden = status !== "signed-in";
  find("#notice").textContent = status === "signed-out" && wasSignedIn ? "Your session has ended. Sign in again to go on." : "";
  for (const alert of document.querySelectorAll(".error")) alert.textContent = "";
  wasSignedIn = status === "signed-in";
  stepUpDialog.close();
  showStep("phone");
  if (wasSignedIn) void update();
});

find("#sign-out").addEventListener("click", () => {
  wasSignedIn = false;
  identity.signOut().catch(() => (find("#notice").textContent = "You are signed out here. The service will be told once it is back."));
});

async function update(): Promise<void> {
  try {
    if ((await identity.restore()).status === "signed-in") await showAccount();
    find("#offline").hidden = true;
  } catch {
    find("#offline").hidden = identity.state.status === "signed-out";
  }
}

for (;;) {
  await update();
  await new Promise((later) => setTimeout(later, 1000));
}
