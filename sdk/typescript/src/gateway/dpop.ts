import { createHash, createHmac, timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { invalid, readProof, type Proof } from "./dpop-proof.js";
import { Early } from "./early.js";
import { DPoPError } from "./errors.js";
import { isURLOf, schemeOf, tokenOf } from "./request.js";

/** How far the time of a DPoP proof may be from the clock, either way. */
const life = 60_000;
/** A request may pass several checkers, such as a proxy's and then this one. So a nonce has a part from each of the last few. */
const mostParts = 3;

const sha256 = (text: string) => createHash("sha256").update(text).digest("base64url");

/** Checks that a request comes from the holder of a key (RFC 9449), as internal/auth/dpop does for Go. */
export class Holders {
  readonly #secret: string;
  private spent = { since: -Infinity, recent: new Set<string>(), older: new Set<string>() };
  private readonly early = new Early(life);
  /** A request may pass several guards, and is no replay of itself. */
  private readonly spentBy = new WeakMap<IncomingMessage, string>();

  /** Gateways with the same secret take each other's nonces. */
  constructor(
    secret: string,
    private readonly now: () => number,
    private readonly publicUrl?: string,
  ) {
    this.#secret = secret;
  }

  /** Throws a DPoPError unless the request has proved the key that its token is bound to, if any. */
  async check(request: IncomingMessage, boundTo?: string): Promise<void> {
    const saysBound = schemeOf(request) === "DPoP";
    if (!boundTo && saysBound) throw new DPoPError("wrongScheme", "the token is not bound to a key, so send it as Bearer");
    if (!boundTo) return;
    const { dpop } = request.headersDistinct;
    if (!dpop) throw new DPoPError("withoutKey", "the token is bound to a key, so it needs a DPoP header");
    const proof = await readProof(dpop);
    if (proof.key !== boundTo) throw new DPoPError("withoutKey", "the token is bound to another key");
    if (!saysBound) throw new DPoPError("wrongScheme", "the token is bound to a key, so send it as DPoP");
    if (proof.ath !== sha256(tokenOf(request))) invalid("ath must be the hash of the access token");
    if (proof.htm !== request.method) invalid("htm must be the request's method");
    if (!isURLOf(request, proof.htu, this.publicUrl)) invalid("htu must be the request's URL, at the server's public address");
    this.spend(proof, request);
  }

  private spend({ key, jti, iat, nonce }: Proof, request: IncomingMessage): void {
    const [name, now] = [sha256(key + jti), this.now()];
    if (this.spentBy.get(request) === name) return;
    // A proof has exactly one time. If a nonce and iat could both count, a fast clock's proof would work again an hour later.
    const parts: string[] = nonce.match(/\d{1,12}\.[0-9a-f]{32}/g)?.slice(0, mostParts) ?? [];
    const own = parts.filter((part) => this.hasGiven(part));
    const madeAt = nonce ? parseInt(own.at(-1) ?? "0", 10) : Math.trunc(iat);
    if ((!nonce && this.early.covers(key, 1000 * madeAt, now)) || Math.abs(now - 1000 * madeAt) >= life) {
      const next = [this.nonceAt(Math.floor(now / 1000)), ...parts.filter((part) => !own.includes(part))].slice(0, mostParts);
      throw new DPoPError("needsNonce", "sign again, with the nonce in the DPoP-Nonce header", next.join("~"));
    }
    // Nothing is forgotten while it could work, since a flood would then buy a replay. Each entry has cost the check of a signature.
    if (now - this.spent.since >= 2 * life) this.spent = { since: now, recent: new Set(), older: this.spent.recent };
    if (this.spent.recent.has(name) || this.spent.older.has(name)) throw new DPoPError("replayed", "it has been used before");
    this.spent.recent.add(name);
    this.spentBy.set(request, name);
  }

  /** A nonce is the time under a MAC, so none is stored. */
  private nonceAt(seconds: number): string {
    return `${seconds}.${createHmac("sha256", this.#secret).update(`dpop-nonce ${seconds}`).digest("hex").slice(0, 32)}`;
  }

  private hasGiven(part: string): boolean {
    const [shown, genuine] = [Buffer.from(part), Buffer.from(this.nonceAt(parseInt(part, 10)))];
    return shown.length === genuine.length && timingSafeEqual(shown, genuine);
  }
}
