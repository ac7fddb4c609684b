import { unwrap } from "@pin/identity";
import { button, find, on, row, when } from "./dom.js";
import { identity } from "./identity.js";
import { loadPortfolio, showPortfolio } from "./portfolio.js";

let shown = "";

export async function showAccount(): Promise<void> {
  const { state } = identity;
  const account = await Promise.all([
    loadPortfolio(),
    unwrap(identity.api.GET("/api/investors/me")),
    unwrap(identity.api.GET("/api/investors/me/passkeys")),
    unwrap(identity.api.GET("/api/investors/me/sessions")),
  ]);
  if (state !== identity.state) return;
  find("#account").hidden = false;
  // Drawing the same again would take the focus from a button.
  if (shown === JSON.stringify(account)) return;
  shown = JSON.stringify(account);

  const [portfolio, profile, passkeys, devices] = account;
  showPortfolio(portfolio);
  find("#greeting").textContent = profile.firstName ? `Hello, ${profile.firstName}` : "Hello";
  find("#number").textContent = profile.phoneNumber;
  find("#passkeys").replaceChildren(...passkeys.items.map(({ name, createdAt }) => row(name ?? "Passkey", `Added ${when(createdAt)}`)));
  find("#devices").replaceChildren(
    ...devices.items.map(({ id, device, signedInAt, current }) =>
      row(nameOf(device.userAgent), `Signed in ${when(signedInAt)}`, current ? "This device" : button("Sign out", () => endDevice(id))),
    ),
  );
}

async function endDevice(sessionId: string): Promise<void> {
  await unwrap(identity.api.DELETE("/api/investors/me/sessions/{sessionId}", { params: { path: { sessionId } } }));
  await showAccount();
}

function nameOf(userAgent = ""): string {
  const browser = ["Firefox", "Edg", "Chrome", "Safari"].find((name) => userAgent.includes(name))?.replace("Edg", "Edge");
  const system = ["iPhone", "iPad", "Android", "Windows", "Mac", "Linux"].find((name) => userAgent.includes(name));
  return browser && system ? `${browser} on ${system}` : userAgent || "Unknown device";
}

on(find("#add-passkey"), async () => {
  await identity.addPasskey(nameOf(navigator.userAgent));
  find("#money .error").textContent = "";
  await showAccount();
});

on(find("#revoke"), async () => {
  const answer = await identity.fetch("/sample/revoke", { method: "POST" });
  if (!answer.ok) throw new Error("The admin API refused.");
});
