import assert from "node:assert/strict";
import { generateKeyPairSync, sign } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { readFileSync } from "node:fs";
import type { ServerResponse } from "node:http";
import { test, type TestContext } from "node:test";
import { Gateway, guard, type Requirement } from "@pin/identity/gateway";
import { serve, upstream } from "./servers.js";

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

function tokenFor({ header, claims, signer = "a" }: Step): string {
  const encode = (part: object) => Buffer.from(JSON.stringify(part, (_, value: unknown) => value ?? undefined)).toString("base64url");
  const signed = `${encode({ ...script.header, ...header })}.${encode({ ...script.claims, ...claims })}`;
  const signature = sign("sha256", Buffer.from(signed), { key: keys[signer].privateKey, dsaEncoding: "ieee-p1363" });
  return `${signed}.${signature.toString("base64url")}`;
}

async function scriptedService(t: TestContext) {
  const calls = new EventEmitter();
  const state = { published: ["a"] as KeyName[], keyFetches: 0 };
  const url = await serve(t, (request, response) => {
    const [path, query] = (request.url ?? "").split("?");
    if (path === "/oauth/token") response.end(JSON.stringify({ access_token: "machine", expires_in: 900 }));
    else if (path === "/api/internal/v1/sessions/revoked") calls.emit("poll", query, response);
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
        const answer = await fetch(guarded, { headers: { ...step.send, Authorization: `${step.scheme ?? "Bearer"} ${tokenFor(step)}` } });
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
