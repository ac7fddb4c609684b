import type { Signer } from "./device.js";
import type { Send } from "./transport.js";

/** What a request shows. With a signer it has a DPoP proof, and its token counts as bound. */
export interface Shown {
  token?: string;
  signer?: Signer;
}

/** Puts tokens and DPoP proofs (RFC 9449) on requests. It does without jose, which needs more than React Native has. */
export class Credentials {
  /** How far the service's clock is ahead. Going by that spares the round trip for a nonce, which CORS may hide. */
  private lead = 0;

  /** `signer` gives nothing if the client does not bind. */
  constructor(
    readonly signer: () => Promise<Signer | undefined>,
    private readonly now: () => number,
  ) {}

  setClock(servicesTime: string): void {
    this.lead = Date.parse(servicesTime) - this.now();
  }

  /** It repeats a request once for a nonce. It keeps none, since each server has its own, and they soon expire. */
  attach(send: Send, { token, signer }: Shown): Send {
    const attempt = async (request: Request, nonce?: string) => {
      const copy = request.clone();
      if (token) copy.headers.set("Authorization", `${signer ? "DPoP" : "Bearer"} ${token}`);
      if (signer) copy.headers.set("DPoP", await this.proof(signer, request, token, nonce));
      return send(copy);
    };
    return async (request) => {
      const response = await attempt(request);
      const nonce = signer && nonceAskedFor(response);
      return nonce ? attempt(request, nonce) : response;
    };
  }

  private async proof(signer: Signer, { method, url }: Request, token?: string, nonce?: string): Promise<string> {
    const { kty, crv, x, y } = signer.jwk; // and so never a private part
    const header = { typ: "dpop+jwt", alg: "ES256", jwk: { kty, crv, x, y } };
    const claims = {
      jti: base64url(crypto.getRandomValues(new Uint8Array(16))),
      htm: method,
      htu: url.replace(/[?#].*/, ""),
      iat: Math.floor((this.now() + this.lead) / 1000),
      ath: token && base64url(await crypto.subtle.digest("SHA-256", utf8(token))),
      nonce,
    };
    const signed = [header, claims].map((part) => base64url(utf8(JSON.stringify(part)))).join(".");
    const signature = await signer.sign(utf8(signed));
    if (signature.byteLength !== 64) throw new TypeError("The signer must return r and s as 64 bytes, and not in DER");
    return `${signed}.${base64url(signature)}`;
  }
}

/** CORS may hide the challenge and show the nonce. */
export function nonceAskedFor({ status, headers }: Response): string | undefined {
  const asks = status === 401 && (headers.get("WWW-Authenticate")?.includes("use_dpop_nonce") ?? true);
  return asks ? (headers.get("DPoP-Nonce") ?? undefined) : undefined;
}

const utf8 = (text: string) => new TextEncoder().encode(text);

const base64url = (bytes: ArrayBuffer | Uint8Array) =>
  btoa(String.fromCharCode(...new Uint8Array(bytes))).replace(/\+/g, "-").replace(/\//g, "_").replace(/=/g, "");
