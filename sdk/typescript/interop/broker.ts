// A broker that pays only what its customer has approved, with openid-client. Its arguments are the issuer, its own URL and its secret.
// It asks through the browser at /pay. At /ask it asks from its server, and later prints how that has ended.
import { createServer, type IncomingMessage } from "node:http";
import * as client from "openid-client";

const [issuer = "", own = "", secret = ""] = process.argv.slice(2);
// eslint-disable-next-line @typescript-eslint/no-deprecated -- it is marked so only to stand out
const execute = [client.allowInsecureRequests, client.enableNonRepudiationChecks];
const config = await client.discovery(new URL(issuer), "broker", secret, undefined, { execute });
const pkceCodeVerifier = client.randomPKCECodeVerifier();
const payee = { name: "Anna Schmidt", account: "DE89 3704 0044 0532 0130 00" };
const payment = (amount: string) => [{ type: "payment", amount, currency: "EUR", payee }];

// It spends twice, to show that only the first time works.
async function pay(amount: string, tokens: client.TokenEndpointResponse & client.TokenEndpointResponseHelpers): Promise<string> {
  const machine = await client.clientCredentialsGrant(config);
  const url = new URL(`/api/internal/v1/approvals/${tokens.approval_id as string}/spend`, issuer);
  const body = JSON.stringify({ authorizationDetails: payment(amount), userId: tokens.claims()?.sub ?? "no ID token" });
  const headers = new Headers({ "content-type": "application/json" });
  const spend = () => client.fetchProtectedResource(config, machine.access_token, url, "POST", body, headers);
  const [first, second] = [await spend(), await spend()];
  const { method } = (await first.json()) as { method: string };
  return `Paid ${tokens.authorization_details?.[0]?.amount as string} by ${method}: ${String(first.status)}, then ${String(second.status)}`;
}

async function answer(request: IncomingMessage): Promise<URL | string> {
  const url = new URL(request.url ?? "", own);
  const amount = url.searchParams.get("amount") ?? url.searchParams.get("state") ?? "";
  const asked = { scope: "openid", authorization_details: JSON.stringify(payment(amount)) };
  switch (url.pathname) {
    case "/pay":
      return client.buildAuthorizationUrlWithPAR(config, {
        ...asked, redirect_uri: `${own}/callback`, state: amount,
        code_challenge: await client.calculatePKCECodeChallenge(pkceCodeVerifier), code_challenge_method: "S256",
      });
    case "/callback":
      return pay(amount, await client.authorizationCodeGrant(config, url, { pkceCodeVerifier, expectedState: amount }));
    case "/ask": {
      const begun = await client.initiateBackchannelAuthentication(config, {
        ...asked, login_hint: url.searchParams.get("user") ?? "", binding_message: "W4SCT",
      });
      client.pollBackchannelAuthenticationGrant(config, begun).then((tokens) => pay(amount, tokens)).then(console.log, (error: unknown) => {
        console.log(`Did not pay ${amount}:`, error instanceof client.ResponseBodyError ? error.error : error);
      });
      return "Asked";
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
