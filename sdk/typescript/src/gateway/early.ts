/** A token's longest life, and a minute for a clock that is behind. */
const tokenMatters = 16 * 60_000;

/**
 * Keeps a fast clock's DPoP proof, which was refused for its iat, from working for whoever has copied it once that time comes.
 * It holds one span of such times for each key, so a flood of proofs adds nothing. The key's holder can always use a nonce.
 */
export class Early {
  private sweptAt = -Infinity;
  private readonly spans = new Map<string, { first: number; last: number }>();

  constructor(private readonly life: number) {}

  /** Notes a time that is too far ahead, and says whether a time is among those noted. */
  covers(key: string, at: number, now: number): boolean {
    if (now - this.sweptAt >= this.life) {
      this.sweptAt = now;
      for (const [one, { last }] of this.spans) if (now - last >= this.life) this.spans.delete(one);
    }
    const { first = Infinity, last = -Infinity } = this.spans.get(key) ?? {};
    const isEarly = this.life <= at - now && at - now < tokenMatters + this.life; // a later one's token will have expired
    if (isEarly) this.spans.set(key, { first: Math.min(first, at), last: Math.max(last, at) });
    return isEarly || (first <= at && at <= last);
  }
}
