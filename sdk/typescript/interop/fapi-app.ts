// An app that is held to FAPI 2.0, with openid-client. Its arguments are the issuer, its own URL and its private key as a JWK.
// It prints its tokens, as a careless log would.
import { createServer, type IncomingMessage } from "node:http";
import * as client from "openid-client";

const [issuer = "", own = "", jwk = ""] = process.argv.slice(2);
const key = await crypto.subtle.importKey("jwk", JSON.parse(jwk) as JsonWebKey, { name: "ECDSA", namedCurve: "P-256" }, false, ["sign"]);
// eslint-disable-next-line @typescript-eslint/no-deprecated -- it is marked so only to stand out
const execute = [client.allowInsecureRequests, client.enableNonRepudiationChecks];
const config = await client.discovery(new URL(issuer), "fapi", undefined, client.PrivateKeyJwt(key), { execute });
const bound = { DPoP: client.getDPoPHandle(config, await client.randomDPoPKeyPair()) };
const pkceCodeVerifier = client.randomPKCECodeVerifier();

async function answer(request: IncomingMessage): Promise<URL | string> {
  const url = new URL(request.url ?? "", own);
  switch (url.pathname) {
    case "/sign-in":
      return client.buildAuthorizationUrlWithPAR(config, {
        redirect_uri: `${own}/callback`, scope: "openid phone",
        code_challenge: await client.calculatePKCECodeChallenge(pkceCodeVerifier), code_challenge_method: "S256",
      }, bound);
    case "/callback": {
      const first = await client.authorizationCodeGrant(config, url, { pkceCodeVerifier, idTokenExpected: true }, undefined, bound);
      const next = await client.refreshTokenGrant(config, first.refresh_token ?? "", undefined, bound);
      const who = await client.fetchUserInfo(config, next.access_token, first.claims()?.sub ?? "", bound);
      console.log(JSON.stringify(next));
      return `Node greets ${who.phone_number ?? "nobody"} with ${first.token_type} and ${next.token_type}`;
    }
    default:
      return "";
  }
}

createServer((request, response) => {
  answer(request).then(
    (result) => (result instanceof URL ? response.writeHead(303, { location: result.href }).end() : response.end(result)),
    (error: unknown) => response.writeHead(500).end(String(error)),
  );
}).listen(Number(new URL(own).port), "127.0.0.1");
