import type { Body, Service } from "./service.js";

const sweepEvery = 60_000;

/** The sessions whose tokens must be refused. */
export class Revocations {
  syncedAt?: number;
  private readonly until = new Map<string, number>();
  private sweptAt = -Infinity;

  constructor(
    private readonly service: Service,
    private readonly now: () => number,
    private readonly onSync: () => void,
  ) {}

  has(sessionId: string): boolean {
    return this.until.has(sessionId);
  }

  /** Starts with a new machine token and no cursor. That is right after any failure, a dropped key or a restore included. */
  async pollUntilFailure(basicCredentials: string, longestWait: number): Promise<never> {
    const newToken = () => this.service.machineToken(basicCredentials, "sessions:read", this.now());
    let machine = await newToken();
    for (let cursor = "", wait = 0; ; ) {
      if (this.now() >= machine.renewAt) machine = await newToken();
      const asked = this.now();
      const path = `/api/internal/v1/sessions/revoked?wait=${wait}&cursor=${encodeURIComponent(cursor)}`;
      const page = await this.service.call<Body<"followRevokedSessions">>(path, { headers: machine.headers }, wait);
      if (!page.cursor) throw new Error("the feed's answer has no cursor"); // a proxy's own answer must not count as being in sync
      for (const { sessionId, expiresAt } of page.items) this.until.set(sessionId, Date.parse(expiresAt));
      this.sweep(asked);
      cursor = page.cursor;
      wait = page.hasMore ? 0 : longestWait;
      if (!page.hasMore) {
        this.syncedAt = asked; // an answer is known to be current only as of its question
        this.onSync();
      }
    }
  }

  private sweep(now: number): void {
    if (now - this.sweptAt < sweepEvery) return;
    this.sweptAt = now;
    for (const [sessionId, until] of this.until) if (now > until) this.until.delete(sessionId);
  }
}
