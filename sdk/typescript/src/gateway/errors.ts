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
