// A public app in a page, which binds its tokens with oidc-client-ts. The page names the issuer in its body's data-issuer.
import { IndexedDbDPoPStore, type User, UserManager } from "oidc-client-ts";

const manager = new UserManager({
  authority: document.body.dataset.issuer ?? "",
  client_id: "page",
  redirect_uri: `${location.origin}/callback`,
  scope: "openid phone",
  dpop: { store: new IndexedDbDPoPStore(), bind_authorization_code: true },
});

// The library signs only its own requests for tokens. Its loadUserInfo would send the bound token as a bearer token.
async function get(url: string, user: User, nonce?: string): Promise<Response> {
  const headers = { Authorization: `DPoP ${user.access_token}`, DPoP: (await manager.dpopProof(url, user, "GET", nonce)) ?? "" };
  const response = await fetch(url, { headers });
  const wanted = response.headers.get("DPoP-Nonce");
  return response.status === 401 && wanted && !nonce ? get(url, user, wanted) : response;
}

async function greet(): Promise<string> {
  if (location.pathname !== "/callback") {
    await manager.signinRedirect();
    return "";
  }
  const first = await manager.signinRedirectCallback();
  const user = await manager.signinSilent();
  if (!user || user.refresh_token === first.refresh_token) throw new Error("the tokens were not refreshed");
  const response = await get(await manager.metadataService.getUserInfoEndpoint(), user);
  const who = (await response.json()) as { phone_number?: string };
  return `The page greets ${who.phone_number ?? "nobody"} with ${first.token_type} and ${user.token_type}`;
}

void greet().catch(String).then((text) => (document.body.textContent = text));
