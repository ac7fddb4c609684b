import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { test } from "node:test";
import { inspect } from "node:util";
import { nativeDevice, unwrap, type Authenticator } from "@pin/identity";
import { Phone } from "./dev.js";

function totp(base32: string): string {
  const bits = base32.replace(/./g, (letter) => "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567".indexOf(letter).toString(2).padStart(5, "0"));
  const key = Buffer.from((bits.match(/.{8}/g) ?? []).map((byte) => parseInt(byte, 2)));
  const step = Buffer.from(Math.floor(Date.now() / 30_000).toString(16).padStart(16, "0"), "hex");
  const mac = createHmac("sha1", key).update(step).digest();
  return String((mac.readUInt32BE(mac.readUInt8(19) & 15) & 0x7fffffff) % 1e6).padStart(6, "0");
}

test("a PIN and a password sign in, and one phone stays one device", async () => {
  const phone = await Phone.signedIn();
  const { app, phoneNumber } = phone;
  const [pinCode, password] = ["739154", "a quiet harbour at noon"];
  await unwrap(app.api.PUT("/api/investors/me/pin-code", { body: { pinCode } }));
  await unwrap(app.api.PUT("/api/investors/me/password", { body: { password } }));

  await assert.rejects(app.signIn({ phoneNumber, pinCode: "000000" }), { code: "IDENTITY_SIGN_IN_FAILED", traceId: /^[0-9a-f]{32}$/ });
  assert.deepEqual(await app.signIn({ phoneNumber, pinCode }), { status: "signed-in", nextAction: "FillName" });
  assert.equal((await app.signIn({ phoneNumber, password })).status, "signed-in");
  assert.equal((await unwrap(app.api.GET("/api/investors/me/sessions"))).items.length, 1);
});

test("a strong sign-in asks for the second factor, and lets a wrong one be corrected", async () => {
  const { app, phoneNumber } = await Phone.signedIn();
  const { secret } = await unwrap(app.api.POST("/api/investors/me/totp"));
  const { recoveryCodes } = await unwrap(app.api.POST("/api/investors/me/totp/confirm", { body: { code: totp(secret) } }));

  const other = new Phone({}, phoneNumber);
  const first = await other.app.signIn({ phoneNumber, ...(await other.smsCode()) });
  assert(first.status === "needs-second-factor");
  await assert.rejects(first.confirm({ totpCode: "0000000" }), { name: "IdentityError" });
  assert.equal((await other.app.restore()).status, "signed-out");
  await first.confirm({ recoveryCode: recoveryCodes[0] ?? "" });
  assert.deepEqual(other.app.state, app.state);
});

test("a refusal names the fields", async () => {
  await assert.rejects(new Phone().app.requestCode("12"), (error: { code: string; errors: object }) => {
    assert.deepEqual([error.code, Object.keys(error.errors)], ["ValidationError", ["phoneNumber"]]);
    return true;
  });
});

test("printing the client or an error shows no token", async () => {
  const phone = await Phone.signedIn();
  const secrets = [await phone.app.accessToken(), phone.saved.refreshToken ?? ""];
  assert(!secrets.some((secret) => inspect(phone.app, { depth: null }).includes(secret)));

  const garbled = () => Promise.resolve(new Response(`eyJ${secrets.join()}`));
  phone.faults = [garbled, garbled];
  await assert.rejects(phone.restart().restore(), (error) => !inspect(error).includes("eyJ"));
});

test("autofill asks again before its challenge expires", async (t) => {
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const asked: unknown[] = [];
  const get: Authenticator["get"] = (_, how) => {
    if (asked.push(how) > 1) return Promise.reject(new Error("closed"));
    t.mock.timers.tick(4 * 60_000);
    return new Promise(() => undefined);
  };
  const keychain = { getItemAsync: () => Promise.resolve(null), setItemAsync: () => Promise.resolve() };
  const phone = new Phone({ device: nativeDevice({ platform: "ios", keychain, passkeys: { get, create: get } }) });
  await assert.rejects(phone.app.signInWithPasskey({ autofill: true }), /closed/);
  assert.deepEqual(asked, [{ autofill: true }, { autofill: true }]);
});
