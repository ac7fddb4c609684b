// A phone's clock starts decades from the service's, so a sign-in or a restart begins with a request for a nonce.
import assert from "node:assert/strict";
import { test, type TestContext } from "node:test";
import { IdentityClient, nativeDevice, unwrap, type Signer } from "@pin/identity";
import { Gateway, guard } from "@pin/identity/gateway";
import { answerLost, Phone, service, type Fault } from "./dev.js";
import { newKey } from "./proofs.js";
import { serve, upstream } from "./servers.js";

const minutes = 60_000;
const dpop = true;
const keychain = { getItemAsync: () => Promise.resolve(null), setItemAsync: () => Promise.resolve() };
const areBound = async ({ app }: Phone) =>
  (await unwrap(app.api.GET("/api/investors/me/sessions"))).items.map(({ device }) => device.bound === true);

async function guarded(t: TestContext, now?: () => number): Promise<string> {
  const gateway = new Gateway({ ...service, now });
  t.after(() => gateway.stop());
  await gateway.ready;
  return serve(t, upstream(guard(gateway)));
}

test("a native app cannot bind without a signer, or with one that gives DER", async () => {
  const bindWith = (signer?: () => Promise<Signer>) =>
    new IdentityClient({ url: service.url, dpop, device: nativeDevice({ platform: "ios", keychain, signer }) });
  assert.throws(() => bindWith(), { name: "TypeError", message: /signer/ });
  const app = bindWith(() => Promise.resolve({ jwk: {}, sign: () => Promise.resolve(new Uint8Array(71)) }));
  await assert.rejects(app.requestCode("+79160000000"), /DER/);
});

test("a bound session refreshes and steps up, and its token is not handed out", async () => {
  const phone = new Phone({ dpop });
  await phone.app.signIn({ phoneNumber: phone.phoneNumber, ...(await phone.smsCode()) });
  assert.deepEqual(await areBound(phone), [true]);
  assert.deepEqual(phone.calls, ["request-sign-in", "request-sign-in", "confirm-sign-in", "confirm-sign-in", "sessions"]);

  await phone.restart().restore();
  await phone.app.stepUp(await phone.smsCode());
  phone.calls = [];
  assert.deepEqual([await areBound(phone), phone.calls], [[true], ["sessions"]]);
  await assert.rejects(phone.app.accessToken(), TypeError);
});

test("a copy of the keychain opens nothing, and the owner stays signed in", async () => {
  const phone = await Phone.signedIn({ dpop });
  const thief = Object.assign(new Phone(), { keychain: phone.keychain });
  assert.equal((await thief.app.restore()).status, "signed-out");
  assert.equal((await phone.restart().restore()).status, "signed-in");
});

test("a session from before the option goes on, with bound access tokens", async () => {
  const phone = await Phone.signedIn();
  phone.options.dpop = true;
  await phone.restart().restore();
  assert.deepEqual(await areBound(phone), [false]);
  await assert.rejects(phone.app.accessToken(), TypeError);
});

test("a sign-in that a proxy has left unbound is ended", async () => {
  const phone = new Phone({ dpop });
  const code = await phone.smsCode();
  phone.faults = [(request) => (request.headers.delete("DPoP"), fetch(request))];
  await assert.rejects(phone.app.signIn({ phoneNumber: phone.phoneNumber, ...code }), { code: "IDENTITY_DPOP_INVALID" });
  assert.deepEqual([phone.app.state.status, phone.calls.at(-1), phone.saved], ["signed-out", "sign-out", {}]);
});

test("each try has a new DPoP proof, also after the network has sent one twice", async () => {
  const phone = await Phone.signedIn({ dpop });
  const sentTwice: Fault = (request) => fetch(request.clone()).then(() => fetch(request));
  for (const fault of [answerLost, sentTwice]) {
    phone.faults = [fetch, fault];
    assert.equal((await phone.restart().restore()).status, "signed-in");
  }
});

test("a gateway with another clock gets its nonce, without a refresh or a step-up", async (t) => {
  const url = await guarded(t, () => Date.now() + 5 * minutes);
  const phone = await Phone.signedIn({ dpop, apis: [url], onStepUp: () => assert.fail("asked for a step-up") });
  assert.equal((await phone.app.fetch(`${url}/orders?all`, { method: "POST", body: "buy" })).status, 200);
  assert.equal(phone.calls.length, 2);

  const headers = { "WWW-Authenticate": 'DPoP error="use_dpop_nonce"', "DPoP-Nonce": "never good" };
  const insists: Fault = () => Promise.resolve(new Response(null, { status: 401, headers }));
  [phone.faults, phone.calls] = [[insists, insists], []];
  assert.deepEqual([(await phone.app.fetch(`${url}/orders`)).status, phone.calls], [401, ["orders", "orders"]]);
});

test("a wrong clock works where CORS hides the nonce, even if it is changed", async (t) => {
  const url = await guarded(t);
  const phone = await Phone.signedIn({ dpop, apis: [url] });
  const hidden: Fault = (request) => fetch(request).then(({ status }) => new Response(null, { status }));
  phone.faults = [hidden];
  assert.deepEqual([(await phone.app.fetch(`${url}/orders`)).status, phone.calls], [200, ["orders"]]);

  phone.clock += 5 * minutes;
  phone.faults = [hidden, fetch, fetch, hidden];
  assert.equal((await phone.app.fetch(`${url}/orders`)).status, 200);
});

test("a lost key ends the session, and the next sign-in binds a new one", async () => {
  const phone = await Phone.signedIn({ dpop });
  phone.key = newKey();
  await assert.rejects(areBound(phone), { code: "SIGNED_OUT" });
  assert.deepEqual([phone.app.state.status, await phone.sessions()], ["signed-out", ["UserLogout"]]);
  await phone.app.signIn({ phoneNumber: phone.phoneNumber, ...(await phone.smsCode()) });
  assert.deepEqual(await areBound(phone), [true]);
});

test("a locked key signs nobody out, and stops no sign-out", async () => {
  const phone = await Phone.signedIn({ dpop });
  phone.keyLocked = true;
  await assert.rejects(phone.restart().restore(), /key locked/);
  phone.keyLocked = false;
  assert.equal((await phone.app.restore()).status, "signed-in");
  phone.keyLocked = true;
  await phone.app.signOut();
  assert.deepEqual(await phone.sessions(), ["Rotated", "UserLogout"]);
});

test("signing out everywhere shows the key", async () => {
  const phone = await Phone.signedIn({ dpop });
  const tablet = await Phone.signedIn({ dpop }, phone.phoneNumber);
  await phone.app.signOutEverywhere();
  await assert.rejects(areBound(tablet), { code: "SIGNED_OUT" });
});
