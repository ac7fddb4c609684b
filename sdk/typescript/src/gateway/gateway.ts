import type { IncomingMessage } from "node:http";
import { jwtVerify, type JWTHeaderParameters, type JWTPayload } from "jose";
import { approvalOf, Spender, type Approval, type ApprovalClaims, type Spending, type Spent } from "./approvals.js";
import { Copies } from "./copies.js";
import { Holders } from "./dpop.js";
import { DPoPError, GatewayError } from "./errors.js";
import { Keys } from "./keys.js";
import { tokenOf } from "./request.js";
import { Revocations } from "./revocations.js";
import { Service } from "./service.js";

export interface GatewayConfig {
  /** The service's base URL. */
  url: string;
  /** Of a client with the scope sessions:read. `spend` needs the scope approvals too. */
  clientId: string;
  clientSecret: string;
  /** The iss to demand. The default is `url`, without a trailing slash. */
  issuer?: string;
  /** The aud to demand. The default is "pin". */
  audience?: string;
  /**
   * Where callers reach this server, such as https://example.com/api, if a proxy changes the host or takes a prefix off the path.
   * A DPoP proof must name it. By default a DPoP proof must name the request's Host.
   */
  publicUrl?: string;
  /** How many seconds the gateway goes on without hearing from the service. The default is 60, and the least is 4. */
  maxStaleness?: number;
  /** Keeps accepting tokens after `maxStaleness`, revoked ones perhaps among them. */
  failOpen?: boolean;
  /** Hears of failures to reach the service. The default is console.warn. */
  warn?: (message: string) => void;
  /** The clock, in milliseconds. */
  now?: () => number;
}

/** Who a token speaks for. */
export interface Identity {
  userId: string;
  sessionId: string;
  /** Names the device. Unlike `sessionId` it stays the same over refreshes. */
  familyId: string;
  /** When the person last proved who they are: at the sign-in, or in a step-up. `level` is how well. */
  signedInAt: Date;
  expiresAt: Date;
  level: string;
  /** The device is new, and has shown one proof only. It may be an intruder's. */
  probation: boolean;
  /** The token is bound to a key, which the request has proved. */
  bound: boolean;
  /** The app that the token was given to, or `OWN_APP`. */
  clientId: string;
  /** What that app may do. */
  scopes: string[];
  /** The operator's own claims about the person, if there are any. */
  ext?: Record<string, unknown>;
}

/** The `clientId` of a token from the service's own sign-in routes. Such a token has no scope. */
export const OWN_APP = "pin-investor-app";

/** Reads OAuth's list of scopes, which spaces separate. */
export const scopesIn = (list = ""): string[] => list.split(" ").filter(Boolean);

interface Claims {
  sid?: string;
  fid?: string;
  auth_time?: number;
  acr?: string;
  probation?: boolean;
  client_id?: string;
  scope?: string;
  ext?: Record<string, unknown>;
  cnf?: { jkt?: string };
}

const baseUrl = /^https?:\/\/[^/@]+(\/|$)/;
const pollsPerStaleness = 4;
// Envoy gives up after 15 seconds by default.
const longestPollSeconds = 10;
/** This bounds how long a dropped key is still trusted. */
const refetchKeysSeconds = 5;
/** How far the signing replica's clock may be ahead of ours. */
const issuerLeadSeconds = 5;

/** Checks tokens in memory. In the background it follows the service's keys and its feed of revocations, until `stop`. */
export class Gateway {
  /** Resolves after the first sync. */
  readonly ready: Promise<void>;
  readonly now: () => number;
  private readonly rules: { issuer: string; audience: string; maxStaleness: number; failOpen: boolean };
  private readonly service: Service;
  private readonly keys: Keys;
  private readonly revoked: Revocations;
  private readonly holders: Holders;
  private readonly copies: Copies;
  private readonly spender: Spender;

  constructor(config: GatewayConfig) {
    const url = config.url.replace(/\/$/, "");
    const { clientId, clientSecret, maxStaleness = 60, failOpen = false, warn = console.warn, now = Date.now } = config;
    const { issuer = url, audience = "pin", publicUrl } = config;
    if (!baseUrl.test(url)) throw new TypeError("gateway: url must be a base URL such as https://id.example.com");
    if (publicUrl && !baseUrl.test(publicUrl)) throw new TypeError("gateway: publicUrl must be a base URL such as https://api.example.com");
    if (!clientId || !clientSecret) throw new TypeError("gateway: clientId and clientSecret are required");
    if (!issuer || !audience) throw new TypeError("gateway: issuer and audience may not be empty");
    if (!(maxStaleness >= pollsPerStaleness)) throw new TypeError(`gateway: maxStaleness must be at least ${pollsPerStaleness} seconds`);

    let setReady: () => void;
    this.ready = new Promise((resolve) => (setReady = resolve));
    const onSync = () => {
      if (this.keys.syncedAt !== undefined && this.revoked.syncedAt !== undefined) setReady();
    };
    this.now = now;
    this.rules = { issuer, audience, maxStaleness, failOpen };
    this.service = new Service(url, warn);
    this.keys = new Keys(this.service, now, onSync);
    this.revoked = new Revocations(this.service, now, onSync);
    this.holders = new Holders(clientSecret, now, publicUrl);
    this.copies = new Copies(this.service);

    const turn = Math.floor(maxStaleness / pollsPerStaleness);
    const credentials = btoa(`${encodeURIComponent(clientId)}:${encodeURIComponent(clientSecret)}`);
    this.spender = new Spender(this.service, now, () => this.service.machineToken(credentials, "approvals", now()));
    void this.service.repeat("fetch the keys", 1000 * Math.min(refetchKeysSeconds, turn), () => this.keys.fetch());
    void this.service.repeat("follow the revocations", 0, () =>
      this.revoked.pollUntilFailure(credentials, Math.min(longestPollSeconds, turn)),
    );
  }

  stop(): void {
    this.service.stop();
  }

  /** False while the gateway would refuse every token. It suits a readiness probe. */
  inSync(): boolean {
    const { failOpen, maxStaleness } = this.rules;
    return [this.keys, this.revoked].every(({ syncedAt: at }) => at !== undefined && (failOpen || this.now() - at < 1000 * maxStaleness));
  }

  /** Returns who a user's access token speaks for, or throws a GatewayError. It refuses a bound token, which needs `verifyRequest`. */
  async verify(token: string): Promise<Identity> {
    const { identity } = await this.read(token);
    if (identity.bound) throw new GatewayError("invalid", "it is bound to a key, so check its whole request");
    return identity;
  }

  /** Is `verify` for the token in the Authorization header. A bound token needs a DPoP proof by its key, or this throws a DPoPError. */
  async verifyRequest(request: IncomingMessage): Promise<Identity> {
    const { identity, boundTo } = await this.read(tokenOf(request));
    await this.holders.check(request, boundTo).catch((error: unknown) => {
      if (error instanceof DPoPError && error.kind === "withoutKey") this.copies.note(request);
      throw error;
    });
    return identity;
  }

  /**
   * Reads an approval's token in memory, or throws a GatewayError. The approval may be spent or cancelled already,
   * so act only after `spend`. Since the token opens nothing, it needs no DPoP proof.
   */
  async verifyApproval(token: string): Promise<Approval> {
    return approvalOf(await this.claimsOf<ApprovalClaims>(token, "approval+jwt", `${this.rules.audience}:approvals`));
  }

  /** Uses an approval up, if it is that user's and for exactly those details. Otherwise it throws a SpendError. */
  spend(spending: Spending): Promise<Spent> {
    return this.spender.spend(spending);
  }

  private async read(token: string): Promise<{ identity: Identity; boundTo?: string }> {
    const payload = await this.claimsOf<Claims>(token, "at+jwt", this.rules.audience);
    const { sub, sid, fid = "", exp = 0, auth_time: provedAt = 0, acr: level = "aal1", probation = false, ext } = payload;
    if (!sub || !sid) throw new GatewayError("invalid", "it names no user or no session");
    if (this.revoked.has(sid)) throw new GatewayError("revoked");
    const [signedInAt, expiresAt] = [new Date(1000 * provedAt), new Date(1000 * exp)];
    const app = { clientId: payload.client_id ?? "", scopes: scopesIn(payload.scope) };
    const boundTo = payload.cnf?.jkt;
    const session = { userId: sub, sessionId: sid, familyId: fid, signedInAt, expiresAt, level, probation, bound: Boolean(boundTo) };
    return { identity: { ...session, ...app, ...(ext && { ext }) }, boundTo };
  }

  private async claimsOf<Own>(token: string, type: string, audience: string): Promise<Own & JWTPayload> {
    if (!this.inSync()) throw new GatewayError("stale");
    const { issuer } = this.rules;
    const checks = { issuer, audience, algorithms: ["ES256"], clockTolerance: issuerLeadSeconds, currentDate: new Date(this.now()) };
    const keyFor = (header: JWTHeaderParameters) => this.keyFor(header, type);
    const { payload } = await jwtVerify<Own>(token, keyFor, checks).catch((error: unknown) => {
      // Only the name is kept, since jose's errors carry parts of the token.
      throw error instanceof GatewayError ? error : new GatewayError("invalid", (error as Error).name);
    });
    if (this.now() >= 1000 * (payload.exp ?? 0)) throw new GatewayError("invalid", "it has expired"); // the leeway is for nbf alone
    return payload;
  }

  private async keyFor({ typ, kid = "" }: JWTHeaderParameters, type: string) {
    if (typ !== type) throw new GatewayError("invalid", `its typ is not ${type}`);
    const key = await this.keys.find(kid);
    if (!key) throw new GatewayError("invalid", "its key is not published");
    return key;
  }
}
