import assert from "node:assert/strict";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import type { Demand } from "@pin/identity";
import { Gateway, guard } from "@pin/identity/gateway";
import { admin, Phone, service } from "./dev.js";
import { serve, upstream } from "./servers.js";

test("the token goes only to the listed services", async () => {
  const phone = await Phone.signedIn({ apis: ["http://127.0.0.1:1/orders"] });
  for (const url of ["http://127.0.0.1:12/orders/", "http://127.0.0.1:1/orders-old", "http://127.0.0.1:1/orders/../other"]) {
    await assert.rejects(phone.app.fetch(url), /under none of/);
  }
  assert.deepEqual(phone.calls, []);
});

test("a refused request is repeated once, with its body and a new token", async (t) => {
  const seen: { token?: string; body: string }[] = [];
  const url = await serve(t, (request, response) => {
    void text(request).then((body) => {
      seen.push({ token: request.headers.authorization, body });
      response.writeHead(401).end();
    });
  });
  const { app } = await Phone.signedIn({ apis: [url] });
  const first = await app.accessToken();
  assert.equal((await app.fetch(url, { method: "POST", body: "buy" })).status, 401);
  assert.deepEqual(seen, [first, await app.accessToken()].map((token) => ({ token: `Bearer ${token}`, body: "buy" })));
  assert.notEqual(seen[0]?.token, seen[1]?.token);
});

test("a request is not repeated for someone who has signed in since", async () => {
  const phone = await Phone.signedIn();
  const { phoneNumber } = new Phone();
  const proof = { phoneNumber, ...(await phone.smsCode(phoneNumber)) };
  phone.faults = [() => phone.app.signIn(proof).then(() => new Response(null, { status: 401 }))];
  await assert.rejects(phone.app.api.DELETE("/api/investors/me"), { code: "SIGNED_OUT" });
  assert.equal(phone.calls.filter((call) => call === "me").length, 1);
});

test("the service's own demand for a step-up reaches the app, which may decline", async (t) => {
  const onStepUp = t.mock.fn<(demand: Demand) => Promise<boolean>>(() => Promise.resolve(false));
  const phone = await Phone.signedIn({ onStepUp });
  phone.faults = [() => Promise.resolve(Response.json({ code: "IDENTITY_REAUTHENTICATION_REQUIRED" }, { status: 403 }))];
  assert.equal((await phone.app.api.DELETE("/api/investors/me")).response.status, 403);
  assert.deepEqual([onStepUp.mock.calls.map((call) => call.arguments), phone.calls], [[[{}]], ["me"]]);
});

test("a Node service asks for a step-up, and refuses a revoked session", async (t) => {
  let ahead = 0;
  const gateway = new Gateway({ ...service, maxStaleness: 3600, now: () => Date.now() + ahead });
  t.after(() => gateway.stop());
  await gateway.ready;
  const url = await serve(t, upstream(guard(gateway, { level: "aal1", maxAge: 60 })));
  const demands: Demand[] = [];
  const phone: Phone = await Phone.signedIn({
    apis: [url],
    async onStepUp(demand) {
      demands.push(demand);
      await phone.app.stepUp(await phone.smsCode());
      ahead = 0;
      return true;
    },
  });

  ahead = 61_000;
  const before = await phone.app.accessToken();
  assert.match(await (await phone.app.fetch(url)).text(), new RegExp(`^${phone.userId} `));
  assert.deepEqual(demands, [{ level: "aal1", maxAge: 60 }]);
  assert.notEqual(await phone.app.accessToken(), before);

  await admin("POST", `/users/${phone.userId}/sessions/revoke`);
  while (await gateway.verify(before).catch(() => false)) await setTimeout(10);
  await assert.rejects(gateway.verify(before), { reason: "revoked" });
  await assert.rejects(phone.app.fetch(url), { code: "SIGNED_OUT" });
});

test("a gateway with the wrong secret says so, without the secret, and stays closed", async (t) => {
  let gateway: Gateway | undefined;
  const warning = await new Promise((warn) => (gateway = new Gateway({ ...service, clientSecret: "not the secret", warn })));
  t.after(() => gateway?.stop());
  assert.deepEqual([warning, gateway?.inSync()], ["gateway: cannot follow the revocations: Error: /oauth/token answered 401", false]);
});
