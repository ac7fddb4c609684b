import assert from "node:assert/strict";
import { text } from "node:stream/consumers";
import { test, type TestContext } from "node:test";
import { nativeDevice, type Approval, type Authenticator } from "@pin/identity";
import { Gateway, guard, type Act } from "@pin/identity/gateway";
import { Phone, type Fault } from "./dev.js";
import { jwt, newKey } from "./proofs.js";
import { ask, serve, upstream } from "./servers.js";

const key = newKey();
const jwk = { kid: "a", ...key.publicKey.export({ format: "jwk" }) };
const id = "a".repeat(64);
const details: Act = { type: "payment", amount: "250", currency: "EUR", payee: { name: "Anna", account: "DE89" } };
const approval = { id, userId: "anna", clientId: "till", details, method: "Passkey", factorAge: 60, deviceTrustAge: 90 };
const spending = { approvalId: id, userId: "anna", details, idempotencyKey: "order-1" };
const receipt = JSON.stringify({ ...approval, details: undefined, authorizationDetails: [details], spentAt: "1970-01-01T00:00:01Z" });

const tokenWith = (claims?: object, header?: object, signer = key) =>
  jwt(signer, { alg: "ES256", typ: "approval+jwt", kid: "a", ...header }, {
    iss: "https://id.test", aud: ["pin:approvals"], sub: "anna", client_id: "till", exp: 1_000_001, approval_id: id,
    authorization_details: [details], method: "Passkey", factor_age: 60, device_trust_age: 90, ...claims,
  });

/** Each spending gets the next of `answers`, and none if they have run out. */
async function scripted(t: TestContext, ...answers: [status: number, body: string, headers?: Record<string, string>][]) {
  const [scopes, spendings]: [unknown[], unknown[]] = [[], []];
  const url = await serve(t, (request, response) => void text(request).then((body) => {
    const { url: path = "", headers } = request;
    if (path === "/oauth/token") {
      scopes.push(new URLSearchParams(body).get("scope"));
      response.end(JSON.stringify({ access_token: `machine-${scopes.length}`, expires_in: 900 }));
    } else if (path.endsWith("/spend")) {
      spendings.push([path, headers.authorization, headers["idempotency-key"], JSON.parse(body)]);
      const answer = answers.shift();
      if (answer) response.writeHead(answer[0], answer[2]).end(answer[1]);
      else response.destroy();
    } else if (path.endsWith("jwks.json")) response.end(JSON.stringify({ keys: [jwk] }));
    else if (path.includes("wait=0")) response.end(JSON.stringify({ items: [], cursor: "0" }));
  }));
  const gateway = new Gateway({ url, issuer: "https://id.test", clientId: "id", clientSecret: "secret", now: () => 1e9 });
  t.after(() => gateway.stop());
  await gateway.ready;
  return { gateway, scopes, spendings };
}

test("an approval's token is read, and is no session", async (t) => {
  const { gateway, scopes } = await scripted(t);
  assert.deepEqual(await gateway.verifyApproval(tokenWith()), approval);
  const flaws = [{ iss: "https://other.test" }, { aud: "pin" }, { sub: null }, { exp: 1_000_000 }, { exp: null }, { approval_id: null }];
  const others = [tokenWith({ authorization_details: [details, details] }), tokenWith({}, { typ: "at+jwt" }), tokenWith({}, {}, newKey())];
  for (const token of [...flaws.map((flaw) => tokenWith(flaw)), ...others]) {
    await assert.rejects(gateway.verifyApproval(token), { reason: "invalid" });
  }

  await assert.rejects(gateway.verify(tokenWith()), { reason: "invalid" });
  assert.equal((await ask(await serve(t, upstream(guard(gateway))), { Authorization: `Bearer ${tokenWith()}` })).status, 401);
  assert.deepEqual(scopes, ["sessions:read"]);
});

test("spending names the user, the details and the key, and replaces a refused machine token", async (t) => {
  const { gateway, scopes, spendings } = await scripted(t, [200, receipt], [401, "{}"], [200, receipt, { "Idempotent-Replayed": "true" }]);
  assert.deepEqual(await gateway.spend(spending), { ...approval, at: new Date(1000), replayed: false });
  assert.equal((await gateway.spend(spending)).replayed, true);
  const body = { userId: "anna", authorizationDetails: [details] };
  assert.deepEqual(spendings, [2, 2, 3].map((n) => [`/api/internal/v1/approvals/${id}/spend`, `Bearer machine-${n}`, "order-1", body]));
  assert.deepEqual(scopes, ["sessions:read", "approvals", "approvals"]);
});

test("only the service's verdict, or bad input, ends a spending", async (t) => {
  const problem = (code: string) => JSON.stringify({ code });
  const open: [number, string][] = [[200, "{}"], [403, problem("FORBIDDEN")], [404, "<h1>"], [409, problem("CONCURRENCY_CONFLICT")]];
  const { gateway } = await scripted(t, [409, problem("IDENTITY_APPROVAL_SPENT")], ...open);
  for (const flaw of [{ approvalId: `${id}/../other` }, { userId: "" }, { idempotencyKey: " " }, { idempotencyKey: undefined as never }]) {
    await assert.rejects(gateway.spend({ ...spending, ...flaw }), { reason: "refused", code: "ValidationError" });
  }
  await assert.rejects(gateway.spend(spending), { reason: "refused", code: "IDENTITY_APPROVAL_SPENT" });
  for (let i = 0; i <= open.length; i++) await assert.rejects(gateway.spend(spending), { reason: "unknown", code: undefined });
});

test("an app lists, gives and declines approvals", async () => {
  const get: Authenticator["get"] = (options) => Promise.resolve({ signed: options.challenge });
  const keychain = { getItemAsync: () => Promise.resolve(null), setItemAsync: () => Promise.resolve() };
  const phone = await Phone.signedIn({ device: nativeDevice({ platform: "ios", keychain, passkeys: { get, create: get } }) });
  const { app } = phone;
  const waiting = { id, passkeyOptions: { publicKey: { challenge: "digest" } } } as unknown as Approval;
  assert.deepEqual(await app.approvals(), []);
  await assert.rejects(app.approve(waiting, { pinCode: "739154" }), { code: "NOT_FOUND" });
  await assert.rejects(app.decline(waiting), { code: "NOT_FOUND" });

  const sent: string[] = [];
  const note: Fault = async (request) => {
    sent.push(`${request.method} ${request.url.replace(/.*\//, "")} ${await request.text()}`);
    return new Response(null, { status: 204 });
  };
  phone.faults = [note, note];
  await app.approve(waiting, "passkey");
  await app.decline(waiting, { unasked: true });
  assert.deepEqual(sent, [`POST ${id} {"credential":{"signed":"digest"}}`, `DELETE ${id}?unasked=true `]);
});
