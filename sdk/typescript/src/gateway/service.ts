import { setTimeout as sleep } from "node:timers/promises";
import type { operations } from "../schema.js";

export type Body<Operation extends "getKeys" | "issueMachineToken" | "followRevokedSessions" | "spendApproval"> =
  operations[Operation]["responses"][200]["content"]["application/json"];

export interface MachineToken { headers: Record<string, string>; renewAt: number }

export const callTimeout = 6000;
const firstBackoff = 100;
const maxBackoff = 2000;

/** The line to the identity service, until `stop`. */
export class Service {
  private readonly life = new AbortController();

  constructor(
    private readonly url: string,
    private readonly warn: (message: string) => void,
  ) {}

  stop(): void {
    this.life.abort();
  }

  /** `wait` is how many seconds the service may hold its answer back. */
  async call<Answer>(path: string, init: RequestInit = {}, wait = 0): Promise<Answer> {
    const { response, text } = await this.send(path, init, wait);
    if (response.status !== 200) throw new Error(`${path.replace(/\?.*/, "")} answered ${response.status}`);
    return JSON.parse(text) as Answer;
  }

  async machineToken(basicCredentials: string, scope: string, now: number): Promise<MachineToken> {
    const granted = await this.call<Body<"issueMachineToken">>("/oauth/token", {
      method: "POST",
      headers: { Authorization: `Basic ${basicCredentials}` },
      body: new URLSearchParams({ grant_type: "client_credentials", scope }),
    });
    return { headers: { Authorization: `Bearer ${granted.access_token}` }, renewAt: now + 0.9 * 1000 * granted.expires_in };
  }

  /** Returns an answer of any status. */
  async send(path: string, init: RequestInit, wait = 0): Promise<{ response: Response; text: string }> {
    // AbortSignal.any would leave something behind in the long-lived signal for every call.
    const call = new AbortController();
    const abort = () => call.abort();
    this.life.signal.throwIfAborted();
    const timer = setTimeout(abort, 1000 * wait + callTimeout);
    this.life.signal.addEventListener("abort", abort);
    try {
      const response = await fetch(this.url + path, { ...init, cache: "no-store", signal: call.signal });
      return { response, text: await response.text() };
    } finally {
      clearTimeout(timer);
      this.life.signal.removeEventListener("abort", abort);
    }
  }

  /** Runs step until the end, pausing after a success and backing off after a failure. */
  async repeat(what: string, pause: number, step: () => Promise<void>): Promise<void> {
    const { signal } = this.life;
    for (let backoff = firstBackoff; ; ) {
      const began = performance.now();
      const failure = await step().then(() => undefined, describe);
      if (signal.aborted) return;
      if (!failure || performance.now() - began > maxBackoff) backoff = firstBackoff;
      if (failure) this.warn(`gateway: cannot ${what}: ${failure}`);
      // The jitter keeps a fleet of gateways from coming back all at once.
      await sleep(failure ? (backoff * (1 + Math.random())) / 2 : pause, undefined, { signal }).catch(() => undefined);
      if (failure) backoff = Math.min(2 * backoff, maxBackoff);
    }
  }
}

export function describe(error: unknown): string {
  if (error instanceof SyntaxError) return "the answer is not JSON"; // its message would quote a body that may hold a token
  return error instanceof Error && error.cause instanceof Error ? String(error.cause) : String(error);
}
