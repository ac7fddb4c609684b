import { accessOf, type Access, type Tokens } from "./access.js";
import { later } from "./clock.js";
import type { Device, Saved } from "./device.js";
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
    private readonly api: Api,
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
  signIn(ask: (deviceToken?: string) => Promise<Tokens | undefined>): Promise<Tokens | undefined> {
    return this.device.exclusively(async () => {
      const saved = await this.device.load();
      if (saved.signingOut) await this.finishSignOut(saved);
      const tokens = await ask(saved.deviceToken);
      if (tokens) {
        await this.device.save({ refreshToken: tokens.refreshToken, deviceToken: tokens.deviceToken });
        this.become(accessOf(tokens, this.now()));
        this.device.tellOtherTabs?.("signed-in");
      }
      return tokens;
    });
  }

  /** Waits for the lock, or a refresh that began before the step-up could put a weaker token back. */
  adoptStepUp(tokens: Tokens): Promise<void> {
    const access = accessOf(tokens, this.now());
    return this.device.exclusively(() => {
      if (access.familyId !== this.access?.familyId) return Promise.reject(signedOut());
      this.become(access);
      return Promise.resolve();
    });
  }

  signOut(): Promise<void> {
    return this.device.exclusively(async () => {
      // Storage that fails must not keep anyone signed in.
      const saved = await this.device.load().catch(() => ({}));
      await this.device.save({ ...saved, signingOut: true }).catch(() => undefined);
      const access = this.access;
      this.end();
      await onceMore(() => this.finishSignOut(saved, access));
    });
  }

  private async refresh(): Promise<Access> {
    const saved = await this.device.load();
    if (saved.signingOut || (this.device.platform !== "web" && !saved.refreshToken)) {
      this.become("signed-out");
      if (saved.signingOut) await this.finishSignOut(saved).catch(() => undefined); // it stays saved for the next start
      throw signedOut();
    }
    if (this.pause && this.now() < this.pause.until) throw this.pause.error;

    // The key is saved first. If the app dies before the answer, the retry is then not taken for a thief's.
    const { refreshToken, deviceToken, retryKey = randomKey() } = saved;
    await this.device.save({ ...saved, retryKey });
    try {
      const request = { body: { refreshToken }, params: { header: { "Idempotency-Key": retryKey } } };
      const tokens = await onceMore(() => unwrap(this.api.POST("/api/v1/auth/refresh", request)));
      const access = accessOf(tokens, this.now());
      await this.device.save({ refreshToken: tokens.refreshToken, deviceToken });
      this.become(access);
      return access;
    } catch (error) {
      if (hasCode(error, "IDENTITY_REFRESH_INVALID")) {
        this.end();
        await this.device.save({ deviceToken });
        throw signedOut();
      }
      if (error instanceof IdentityError && error.retryAfter) this.pause = { until: this.now() + 1000 * error.retryAfter, error };
      throw error;
    }
  }

  private async finishSignOut({ refreshToken, deviceToken, retryKey }: Saved, access?: Access): Promise<void> {
    const headers = { Authorization: access && `Bearer ${access.token}`, "Idempotency-Key": retryKey };
    await unwrap(this.api.POST("/api/v1/auth/sign-out", { body: { refreshToken }, headers })).catch((error: unknown) => {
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
    if (hasCode(error, "INTERNAL") || (hasCode(error, "NO_ANSWER") && !error.retryAfter)) return call();
    throw error;
  }
}

const randomKey = () => crypto.getRandomValues(new Uint32Array(5)).join("-");
