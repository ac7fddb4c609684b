import { setTimeout as sleep } from "node:timers/promises";
import { importJWK, type CryptoKey } from "jose";
import { callTimeout, type Body, type Service } from "./service.js";

const unknownKeyPause = 1000;

/** The service's public keys. jose's remote set would fetch them only when a request waits, and trust a dropped one for minutes. */
export class Keys {
  syncedAt?: number;
  private byId = new Map<string, CryptoKey>();
  private fetching?: Promise<void>;
  private looking?: Promise<void>;
  private lookedAt = -Infinity;

  constructor(
    private readonly service: Service,
    private readonly now: () => number,
    private readonly onSync: () => void,
  ) {}

  /** For an unknown kid it fetches the keys out of turn, at most once a second. */
  async find(kid: string): Promise<CryptoKey | undefined> {
    if (!this.byId.has(kid)) {
      if (this.now() - this.lookedAt >= unknownKeyPause) this.looking ??= this.look().finally(() => (this.looking = undefined));
      await this.looking;
    }
    return this.byId.get(kid);
  }

  /** Joins a fetch that is under way, so that an older answer never overwrites a newer one. */
  fetch(): Promise<void> {
    return (this.fetching ??= this.replace().finally(() => (this.fetching = undefined)));
  }

  /** Waits out a fetch that is under way, since its answer may be older than the key. Both together get the time of one call. */
  private async look(): Promise<void> {
    this.lookedAt = this.now();
    const fetched = Promise.allSettled([this.fetching]).then(() => this.fetch());
    const tooLate = sleep(callTimeout, undefined, { ref: false });
    await Promise.race([fetched, tooLate]).catch(() => undefined); // the regular fetch reports failures
  }

  private async replace(): Promise<void> {
    const asked = this.now();
    const { keys } = await this.service.call<Body<"getKeys">>("/.well-known/jwks.json");
    this.byId = new Map(await Promise.all(keys.map(async (jwk) => [jwk.kid, await importJWK(jwk, "ES256")] as const)));
    this.syncedAt = asked;
    this.onSync();
  }
}
