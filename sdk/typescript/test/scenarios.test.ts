import assert from "node:assert/strict";
import { generateKeyPairSync } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { readFileSync } from "node:fs";
import type { IncomingHttpHeaders, ServerResponse } from "node:http";
import { test, type TestContext } from "node:test";
import { Gateway, guard, type GatewayConfig, type Requirement } from "@pin/identity/gateway";
import { jwt, proofBy, thumbprintOf } from "./proofs.js";
import { ask, serve, upstream } from "./servers.js";

type KeyName = "a" | "b";

interface Step {
  clock?: number;
  publish?: KeyName[];
  feed?: { hasMore?: boolean };
  feedStatus?: number;
  nextPoll?: string;
  header?: object;
  claims?: object;
  signer?: KeyName;
  scheme?: string;
  proof?: { header?: object; claims?: object; signer?: KeyName };
  send?: Record<string, string>;
  times?: number;
  want?: string;
  wantHeaders?: Record<string, string>;
  keyFetches?: number;
}

// The file is gateway/testdata/scenarios.json, which explains itself. The Go gateway passes it too.
const script = JSON.parse(readFileSync("scenarios.json", "utf8")) as {
  header: object;
  claims: object;
  scenarios: { name: string; failOpen?: boolean; require?: Requirement; steps: Step[] }[];
};

const keys = { a: generateKeyPairSync("ec", { namedCurve: "P-256" }), b: generateKeyPairSync("ec", { namedCurve: "P-256" }) };

const tokenFor = ({ header, claims, signer = "a" }: Step) =>
  jwt(keys[signer], { ...script.header, ...header }, { ...script.claims, ...claims });

function credentialsFor({ proof, scheme = proof ? "DPoP" : "Bearer", ...step }: Step): Record<string, string> {
  if (!proof) return { Authorization: `${scheme} ${tokenFor(step)}` };
  const token = tokenFor({ ...step, claims: { ...step.claims, cnf: { jkt: thumbprintOf(keys.a) } } });
  return { Authorization: `${scheme} ${token}`, DPoP: proofBy(keys[proof.signer ?? "a"], token, proof.claims, proof.header) };
}

async function scriptedService(t: TestContext) {
  const calls = new EventEmitter();
  const state = { published: ["a"] as KeyName[], keyFetches: 0 };
  const url = await serve(t, (request, response) => {
    const [path, query] = (request.url ?? "").split("?");
    if (path === "/oauth/token") response.end(JSON.stringify({ access_token: "machine", expires_in: 900 }));
    else if (path === "/api/internal/v1/sessions/revoked") calls.emit("poll", query, response);
    else if (path === "/api/internal/v1/forward-auth") calls.emit("report", request.headers, response);
    else {
      state.keyFetches++;
      const published = state.published.map((kid) => ({ kid, ...keys[kid].publicKey.export({ format: "jwk" }) }));
      const answer = () => response.writeHead(published.length ? 200 : 503).end(JSON.stringify({ keys: published }));
      if (!calls.emit("keys", answer)) answer();
    }
  });
  return {
    url,
    state,
    calls,
    nextPoll: async () => (await once(calls, "poll")) as [query: string, response: ServerResponse],
    holdNextKeys: async () => (await once(calls, "keys")) as [answer: () => void],
  };
}

for (const { name, failOpen, require, steps } of script.scenarios) {
  test(name, async (t) => {
    let clock = 0;
    const { url, state, nextPoll } = await scriptedService(t);
    const now = () => 1000 * (1_000_000 + clock);
    const warn = (message: string) => t.diagnostic(message);
    const gateway = new Gateway({ url, issuer: "https://id.test", clientId: "id", clientSecret: "secret", failOpen, now, warn });
    t.after(() => gateway.stop());
    let [query, poll] = await nextPoll();
    const guarded = await serve(t, upstream(guard(gateway, require)));

    for (const [i, step] of steps.entries()) {
      const equal = (got: unknown, want: unknown) => assert.deepEqual({ step: i + 1, got }, { step: i + 1, got: want });
      clock = step.clock ?? clock;
      state.published = step.publish ?? state.published;
      if (step.feed ?? step.feedStatus) {
        const page = { items: [], cursor: step.feed ? "0" : "", hasMore: false, ...step.feed };
        poll.writeHead(step.feedStatus ?? 200).end(JSON.stringify(page));
        [query, poll] = await nextPoll();
        equal(query, step.nextPoll ?? query);
        if (step.feed && !step.feed.hasMore) await gateway.ready;
      }
      for (let n = 0; step.want && n < (step.times ?? 1); n++) {
        const answer = await ask(guarded, { ...step.send, ...credentialsFor(step) });
        equal(`${answer.status} ${answer.ok ? await answer.text() : ((await answer.json()) as { code: string }).code}`, step.want);
        for (const [header, value] of Object.entries(step.wantHeaders ?? {})) equal(answer.headers.get(header), value);
      }
      equal(state.keyFetches, step.keyFetches ?? state.keyFetches);
    }
  });
}

test("a key that appears during a fetch is found", async (t) => {
  const { url, state, nextPoll, holdNextKeys } = await scriptedService(t);
  const gateway = new Gateway({ url, issuer: "https://id.test", clientId: "id", clientSecret: "secret", maxStaleness: 4, now: () => 1e9 });
  t.after(() => gateway.stop());
  const [, poll] = await nextPoll();
  poll.end(JSON.stringify({ items: [], cursor: "0", hasMore: false }));
  await gateway.ready;

  const [answerWithoutTheKey] = await holdNextKeys();
  state.published = ["a", "b"];
  const verified = gateway.verify(tokenFor({ header: { kid: "b" }, signer: "b" }));
  answerWithoutTheKey();
  await assert.doesNotReject(verified);
});

async function readyGateway(t: TestContext, config?: Partial<GatewayConfig>) {
  const { url, nextPoll, calls } = await scriptedService(t);
  const gateway = new Gateway({ url, issuer: "https://id.test", clientId: "id", clientSecret: "secret", now: () => 1e9, ...config });
  t.after(() => gateway.stop());
  const [, poll] = await nextPoll();
  poll.end(JSON.stringify({ items: [], cursor: "0", hasMore: false }));
  await gateway.ready;
  return { gateway, calls, guarded: await serve(t, upstream(guard(gateway))) };
}

const naming = (htu: string) => credentialsFor({ proof: { claims: { htu } } });

test("only a whole request verifies a bound token, and it may pass two guards", async (t) => {
  const { gateway } = await readyGateway(t);
  await assert.rejects(gateway.verify(tokenFor({ claims: { cnf: { jkt: "any" } } })), { reason: "invalid" });
  const url = await serve(t, (request, response) => {
    void guard(gateway)(request, response, () => {
      gateway.verifyRequest(request).then(({ bound }) => response.end(String(bound)), () => response.end("refused"));
    });
  });
  assert.equal(await (await ask(url, credentialsFor({ proof: {} }))).text(), "true");
  assert.equal(await (await ask(url, credentialsFor({}))).text(), "false");
});

test("a DPoP proof names the path as it arrived, or under the public URL", async (t) => {
  const { gateway, guarded } = await readyGateway(t);
  const mounted = await serve(t, (request, response) => {
    upstream(guard(gateway))(Object.assign(request, { originalUrl: request.url, url: "/7" }), response); // as Express does
  });
  assert.equal((await ask(mounted, naming("http://example.com/orders/%37"), "/orders/7?full")).status, 200);
  assert.equal((await ask(mounted, naming("http://example.com/7"), "/orders/7")).status, 401);
  assert.equal((await ask(guarded, naming("http://example.com/orders"), "/admin/../orders")).status, 401);
  assert.equal((await ask(guarded, { ...naming("http://example.com/orders"), Host: "example.com/orders?" }, "/admin")).status, 401);

  const proxied = await readyGateway(t, { publicUrl: "https://example.org/api/" });
  assert.equal((await ask(proxied.guarded, naming("https://example.org/api/orders"), "/orders")).status, 200);
  assert.equal((await ask(proxied.guarded, naming("https://example.com/orders"), "/orders")).status, 401);
  await assert.rejects(readyGateway(t, { publicUrl: "example.org" }), /publicUrl/);
});

test("a DPoP proof must be alone, small, and signed by a sound public key", async (t) => {
  const { guarded } = await readyGateway(t);
  const statusWith = async (pair: typeof keys.a, header: object, claims = {}, times = 1) => {
    const token = tokenFor({ claims: { cnf: { jkt: thumbprintOf(pair) } } });
    const proofs = Array.from({ length: times }, () => proofBy(pair, token, claims, header));
    return (await ask(guarded, { Authorization: `DPoP ${token}`, DPoP: proofs })).status;
  };
  const rsa = (modulusLength: number) => generateKeyPairSync("rsa", { modulusLength });
  assert.equal(await statusWith(generateKeyPairSync("ed25519"), { alg: "EdDSA" }), 200);
  assert.equal(await statusWith(rsa(2048), { alg: "PS256" }), 200);
  assert.equal(await statusWith(rsa(1024), { alg: "PS256" }), 401);
  assert.equal(await statusWith(generateKeyPairSync("ec", { namedCurve: "P-384" }), {}), 401);
  assert.equal(await statusWith(keys.a, { jwk: keys.a.privateKey.export({ format: "jwk" }) }), 401);
  assert.equal(await statusWith({ ...keys.a, privateKey: keys.b.privateKey }, {}), 401);
  assert.equal(await statusWith(keys.a, {}, { padding: "x".repeat(8192) }), 401);
  assert.equal(await statusWith(keys.a, {}, {}, 2), 401);

  const huge = { kty: "RSA", e: "AQAB", n: Buffer.alloc(1024, 255).toString("base64url") };
  const refused = await ask(guarded, credentialsFor({ proof: { header: { alg: "PS256", jwk: huge } } }));
  assert.match(refused.headers.get("WWW-Authenticate") ?? "", /2048 to 4096 bits/);
});

test("copied tokens are reported in the background, and a flood of them is cut short", async (t) => {
  const { guarded, calls } = await readyGateway(t);
  const nextReport = async () => (await once(calls, "report")) as [IncomingHttpHeaders, ServerResponse];
  const token = tokenFor({ claims: { cnf: { jkt: "any" } } });
  const show = (device: string) => ask(guarded, { Authorization: `DPoP ${token}`, "X-Device-Id": device, "X-Forwarded-For": "192.0.2.1" });

  const first = nextReport();
  for (let n = 0; n < 70; n++) assert.equal((await show("flood")).status, 401);
  const [headers, held] = await first;
  assert.deepEqual([headers.authorization, headers["x-forwarded-for"]], [`Bearer ${token}`, "192.0.2.1, 127.0.0.1"]);

  let answer = held;
  for (let n = 0; n < 64; n++) {
    answer.writeHead(401).end();
    [, answer] = await nextReport();
  }
  await show("later");
  answer.writeHead(401).end();
  assert.equal((await nextReport())[0]["x-device-id"], "later");
});
