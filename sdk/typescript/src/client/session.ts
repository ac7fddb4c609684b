import { accessOf, type Access, type Tokens } from "./access.js";
import { later } from "./clock.js";
import type { Credentials, Shown } from "./credentials.js";
import type { Device, Saved, Signer } from "./device.js";
import { hasCode, IdentityError, signedOut, unwrap } from "./errors.js";
import type { Api } from "./transport.js";

/** The status is unknown until the service has said whether the device has a session. */
export type State = { status: "signed-in"; userId: string } | { status: "unknown" | "signed-out"; userId?: undefined };

const signOutRetry = 30_000;

/** One tab's view of the device's session. Whatever changes the refresh token runs under the device's lock. */
export class Session {
  state: State = { status: "unknown" };
  readonly listeners = new Set<(state: State) => void>();
  private access?: Access;
  private refreshing?: Promise<Access>;
  private retryDue = false;
  private pause?: { until: number; error: IdentityError };

  constructor(
    private readonly showing: (shown: Shown) => Api,
    private readonly credentials: Credentials,
    private readonly device: Device,
    private readonly now: () => number,
  ) {
    // No token travels between tabs, so a late message cannot bring a session back.
    device.hearOtherTabs?.((news) => {
      this.become(news === "signed-in" ? "unknown" : "signed-out");
      if (news === "signed-in") this.current().catch(() => undefined); // the next call tries again
    });
    device.hearOfNetwork?.(() => this.retrySignOut());
  }

  /** Returns a live token, and never the one that has been refused. */
  async current(refused?: Access): Promise<Access> {
    if (this.state.status === "signed-out") throw signedOut();
    const held = this.access;
    if (held && held !== refused && this.now() < held.renewAt) return held;
    try {
      return await (this.refreshing ??= this.device.exclusively(() => this.refresh()).finally(() => (this.refreshing = undefined)));
    } catch (error) {
      if (held && held !== refused && held === this.access && this.now() < held.expiresAt) return held;
      throw error;
    }
  }

  /** Runs a sign-in, which may end without tokens. */
  signIn(ask: (api: Api, deviceToken?: string) => Promise<Tokens | undefined>): Promise<Tokens | undefined> {
    return this.device.exclusively(async () => {
      const saved = await this.device.load();
      if (saved.signingOut) await this.finishSignOut(saved);
      const signer = await this.credentials.signer();
      const tokens = await ask(this.showing({ signer }), saved.deviceToken);
      if (!tokens) return undefined;
      const access = this.read(tokens, signer);
      if (signer && !access.signer) {
        await this.leave({ refreshToken: tokens.refreshToken, deviceToken: saved.deviceToken }, access).catch(() => undefined);
        throw new IdentityError("IDENTITY_DPOP_INVALID", "The service did not bind the session. A proxy may have dropped the DPoP header.");
      }
      await this.device.save({ refreshToken: tokens.refreshToken, deviceToken: tokens.deviceToken });
      this.become(access);
      this.device.tellOtherTabs?.("signed-in");
      return tokens;
    });
  }

  /** Waits for the lock, or a refresh that began before the step-up could put a weaker token back. */
  adoptStepUp(tokens: Tokens): Promise<void> {
    const access = this.read(tokens, this.access?.signer);
    return this.device.exclusively(() => {
      if (access.familyId !== this.access?.familyId) return Promise.reject(signedOut());
      this.become(access);
      return Promise.resolve();
    });
  }

  signOut(): Promise<void> {
    // Storage that fails must not keep anyone signed in.
    return this.device.exclusively(async () => this.leave(await this.device.load().catch(() => ({})), this.access));
  }

  private async leave(saved: Saved, access?: Access): Promise<void> {
    await this.device.save({ ...saved, signingOut: true }).catch(() => undefined);
    this.end();
    await onceMore(() => this.finishSignOut(saved, access));
  }

  private read(tokens: Tokens, proved?: Signer): Access {
    this.credentials.setClock(tokens.accessToken.notBefore);
    return accessOf(tokens, this.now(), proved);
  }

  private async refresh(): Promise<Access> {
    const saved = await this.device.load();
    if (saved.signingOut || (this.device.platform !== "web" && !saved.refreshToken)) {
      this.become("signed-out");
      if (saved.signingOut) await this.finishSignOut(saved).catch(() => undefined); // it stays saved for the next start
      throw signedOut();
    }
    if (this.pause && this.now() < this.pause.until) throw this.pause.error;

    const signer = await this.credentials.signer();
    // The retry key is saved first. If the app dies before the answer, the retry is then not taken for a thief's.
    const { refreshToken, deviceToken, retryKey = randomKey() } = saved;
    await this.device.save({ ...saved, retryKey });
    try {
      const request = { body: { refreshToken }, params: { header: { "Idempotency-Key": retryKey } } };
      const tokens = await onceMore(() => unwrap(this.showing({ signer }).POST("/api/v1/auth/refresh", request)));
      const access = this.read(tokens, signer);
      await this.device.save({ refreshToken: tokens.refreshToken, deviceToken });
      this.become(access);
      return access;
    } catch (error) {
      if (hasCode(error, "IDENTITY_REFRESH_INVALID")) {
        this.end();
        await this.device.save({ deviceToken });
        // The refusal is the same if the key is lost, and that session would stay among the person's devices.
        // A cookie's session is left alone, since its key may be with a page of another origin.
        if (signer && refreshToken) await this.finishSignOut(saved).catch(() => undefined);
        throw signedOut();
      }
      if (error instanceof IdentityError && error.retryAfter) this.pause = { until: this.now() + 1000 * error.retryAfter, error };
      throw error;
    }
  }

  private async finishSignOut({ refreshToken, deviceToken, retryKey }: Saved, access?: Access): Promise<void> {
    const api = this.showing({ token: access?.token }); // without the key, which may be lost or locked
    const headers = { "Idempotency-Key": retryKey };
    await unwrap(api.POST("/api/v1/auth/sign-out", { body: { refreshToken }, headers })).catch((error: unknown) => {
      if (hasCode(error, "UNAUTHORIZED")) return; // the refresh token's session has ended all the same
      this.retrySignOutLater();
      throw error;
    });
    await this.device.save({ deviceToken });
  }

  private retrySignOutLater(): void {
    if (this.retryDue) return;
    this.retryDue = true;
    later(() => {
      this.retryDue = false;
      this.retrySignOut();
    }, signOutRetry);
  }

  private retrySignOut(): void {
    const finish = async () => {
      const saved = await this.device.load();
      if (saved.signingOut) await this.finishSignOut(saved);
    };
    this.device.exclusively(finish).catch(() => undefined); // it stays saved
  }

  private end(): void {
    this.become("signed-out");
    this.device.tellOtherTabs?.("signed-out");
  }

  private become(next: Access | "unknown" | "signed-out"): void {
    const state: State = typeof next === "string" ? { status: next } : { status: "signed-in", userId: next.userId };
    this.access = typeof next === "string" ? undefined : next;
    this.pause = undefined;
    if (state.status === this.state.status && state.userId === this.state.userId) return;
    this.state = state;
    // A listener that throws must not break off a sign-out.
    for (const listener of this.listeners) queueMicrotask(() => listener(state));
  }
}

async function onceMore<T>(call: () => Promise<T>): Promise<T> {
  try {
    return await call();
  } catch (error) {
    if (hasCode(error, "IDENTITY_DPOP_INVALID")) return call(); // a browser resends by itself on a broken connection, which is a replay
    if (hasCode(error, "INTERNAL") || (hasCode(error, "NO_ANSWER") && !error.retryAfter)) return call();
    throw error;
  }
}

const randomKey = () => crypto.getRandomValues(new Uint32Array(5)).join("-");
