// The service has no grace period here, so any careless repeat of a refresh would end the session as theft.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { unwrap, type State } from "@pin/identity";
import { admin, answerLost, offline, Phone, service, type Fault } from "./dev.js";

const minutes = 60_000;
const devices = (phone: Phone) => unwrap(phone.app.api.GET("/api/investors/me/sessions"));
const answer = (status: number, body: string, headers = {}): Fault => () => Promise.resolve(new Response(body, { status, headers }));

test("many calls share one refresh, shortly before the token expires", async () => {
  const phone = await Phone.signedIn();
  phone.clock = 13 * minutes;
  await devices(phone);
  phone.clock = 14 * minutes;
  await Promise.all([devices(phone), devices(phone), devices(phone)]);
  assert.deepEqual(phone.calls, ["sessions", "refresh", "sessions", "sessions", "sessions"]);
});

test("a lost answer is asked for again under its key, at once or after a restart", async () => {
  const phone = await Phone.signedIn();
  phone.faults = [answerLost];
  assert.equal((await phone.restart().restore()).status, "signed-in");

  phone.faults = [answerLost, offline];
  await assert.rejects(phone.restart().restore(), { code: "NO_ANSWER" });
  assert.equal(phone.app.state.status, "unknown");
  assert.equal((await phone.restart().restore()).status, "signed-in");
  assert.deepEqual([await phone.sessions(), phone.saved.retryKey], [["Active", "Rotated", "Rotated"], undefined]);
});

test("a refresh that hangs is given up after 10 seconds", async (t) => {
  const phone = await Phone.signedIn();
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const hang: Fault = ({ signal }) =>
    new Promise((_, reject) => {
      signal.onabort = () => reject(new Error("aborted"));
      t.mock.timers.tick(10_000);
    });
  phone.faults = [hang, hang];
  await assert.rejects(phone.restart().restore(), { code: "NO_ANSWER" });
});

test("neither an outage nor a proxy's page signs anyone out", async () => {
  const phone = await Phone.signedIn();
  for (const fault of [offline, answer(502, "Bad Gateway"), answer(401, "Log in to the Wi-Fi"), answer(200, "<html>")]) {
    phone.clock += 15 * minutes;
    phone.faults = [fault, fault];
    await assert.rejects(devices(phone), { code: "NO_ANSWER" });
    assert.equal(phone.app.state.status, "signed-in");
  }
  assert.equal((await devices(phone)).items.length, 1);
});

test("after 503 it uses the old token while that lasts, and waits for Retry-After", async () => {
  const phone = await Phone.signedIn();
  phone.clock = 14 * minutes;
  phone.faults = [answer(503, '{"code": "UNAVAILABLE"}', { "Retry-After": "120" })];
  await devices(phone);
  phone.clock = 15 * minutes;
  await assert.rejects(devices(phone), { code: "UNAVAILABLE", retryAfter: 120 });
  phone.clock = 16 * minutes;
  await devices(phone);
  assert.deepEqual(phone.calls, ["refresh", "sessions", "refresh", "sessions"]);
});

test("a revocation signs the app out at its next call, once", async () => {
  const phone = await Phone.signedIn();
  const heard: State[] = [];
  phone.app.subscribe((state) => heard.push(state));
  await admin("POST", `/users/${phone.userId}/sessions/revoke`);
  await assert.rejects(devices(phone), { code: "SIGNED_OUT" });
  await assert.rejects(devices(phone), { code: "SIGNED_OUT" });
  assert.deepEqual([heard, phone.calls, Object.keys(phone.saved)], [[{ status: "signed-out" }], ["sessions", "refresh"], ["deviceToken"]]);
});

test("a sign-out without a network holds, and reaches the service at the next start", async () => {
  const phone = await Phone.signedIn();
  phone.faults = [answerLost, offline, offline, offline];
  await assert.rejects(phone.restart().restore());
  await assert.rejects(phone.app.signOut(), { code: "NO_ANSWER" });
  assert.deepEqual([phone.app.state.status, await phone.sessions()], ["signed-out", ["Active", "Rotated"]]);

  assert.equal((await phone.restart().restore()).status, "signed-out");
  assert.deepEqual([await phone.sessions(), Object.keys(phone.saved)], [["Rotated", "UserLogout"], ["deviceToken"]]);
});

test("a refresh that is under way does not undo a sign-out", async () => {
  const phone = await Phone.signedIn();
  const app = phone.restart();
  await Promise.all([app.restore(), app.signOut()]);
  assert.deepEqual([app.state.status, await phone.sessions()], ["signed-out", ["Rotated", "UserLogout"]]);
});

test("signing out everywhere ends the other devices", async () => {
  const phone = await Phone.signedIn();
  const tablet = await Phone.signedIn({}, phone.phoneNumber);
  await phone.app.signOutEverywhere();
  assert.equal(phone.app.state.status, "signed-out");
  await assert.rejects(devices(tablet), { code: "SIGNED_OUT" });
});

test("a locked keychain stops a refresh, but not a sign-out", async () => {
  const phone = await Phone.signedIn();
  phone.locked = true;
  phone.clock = 15 * minutes;
  await assert.rejects(devices(phone), /locked/);
  await assert.rejects(phone.app.signOut(), /locked/);
  assert.deepEqual([phone.app.state.status, await phone.sessions()], ["signed-out", ["UserLogout"]]);
});

test("a damaged keychain entry means signing in again", async () => {
  const phone = new Phone();
  phone.keychain = '{"refreshToken": "cut sho';
  assert.deepEqual([await phone.app.restore(), phone.calls], [{ status: "signed-out" }, []]);
});

test("a clock that is set back does not keep an old token", async () => {
  const phone = await Phone.signedIn();
  phone.clock = -60 * minutes;
  await phone.app.accessToken();
  assert.deepEqual(phone.calls, ["refresh"]);
});

test("a sign-out without a network is sent when that returns", async (t) => {
  const phone = await Phone.signedIn();
  t.mock.timers.enable({ apis: ["setTimeout"] });
  phone.faults = [offline, offline];
  await assert.rejects(phone.app.signOut(), { code: "NO_ANSWER" });
  const sent = new Promise<Response>((resolve) => {
    phone.faults.push((request) => fetch(request).then((answer) => (resolve(answer), answer)));
  });
  t.mock.timers.tick(30_000);
  await sent;
  assert.deepEqual(await phone.sessions(), ["UserLogout"]);
});

test("a client that is made on a server lets it exit", () => {
  const program = `import { browserDevice, IdentityClient } from "@pin/identity";
    await new IdentityClient({ url: "${service.url}", device: browserDevice() }).restore();`;
  assert.equal(spawnSync(process.execPath, ["--input-type=module", "--eval", program], { timeout: 20_000 }).status, 0);
});
