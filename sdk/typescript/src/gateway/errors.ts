import type { components } from "../schema.js";

const reasons = {
  invalid: "the token is not valid",
  revoked: "the token's session is revoked",
  stale: "not in sync with the identity service",
};

/** A refusal. The reason "stale" says nothing of the token. */
export class GatewayError extends Error {
  override readonly name = "GatewayError";

  constructor(readonly reason: keyof typeof reasons, detail?: string) {
    super(`gateway: ${reasons[reason]}${detail ? `: ${detail}` : ""}`);
  }
}

const codes = {
  invalid: "invalid_dpop_proof",
  replayed: "invalid_dpop_proof",
  needsNonce: "use_dpop_nonce",
  wrongScheme: "invalid_token",
  withoutKey: "invalid_token",
};

/** The token is good, but the request has not proved its key. A copied token gets the kind "withoutKey". */
export class DPoPError extends GatewayError {
  /** Send these with the 401. They tell the caller what to send instead. */
  readonly headers: Record<string, string>;

  /** `why` holds nothing of the caller's. */
  constructor(readonly kind: keyof typeof codes, why: string, nonce?: string) {
    super("invalid", `DPoP: ${why}`);
    this.headers = {
      "WWW-Authenticate": `DPoP error="${codes[kind]}", error_description="${why}", algs="ES256 PS256 EdDSA"`,
      ...(nonce && { "DPoP-Nonce": nonce }),
    };
  }
}

/** A failure of `spend`. Do not do the act. */
export class SpendError extends Error {
  override readonly name = "SpendError";
  /** No retry changes "refused". With "unknown" the approval may be spent or not, so retry with the same `Spending`. */
  readonly reason: "refused" | "unknown";

  /** `code` is the service's, for a refusal. */
  constructor(detail: string, readonly code?: components["schemas"]["Problem"]["code"]) {
    super(`gateway: ${code ? `the approval is refused: ${code}` : "it is not known whether the approval is spent"}: ${detail}`);
    this.reason = code ? "refused" : "unknown";
  }
}
