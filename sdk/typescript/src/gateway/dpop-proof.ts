import { calculateJwkThumbprint, compactVerify, decodeJwt, decodeProtectedHeader, EmbeddedJWK, type CryptoKey } from "jose";
import { DPoPError } from "./errors.js";

/** A DPoP proof whose signature holds. `key` is the thumbprint of its key. */
export interface Proof {
  key: string;
  jti: string;
  iat: number;
  htm: string;
  htu: string;
  ath: string;
  nonce: string;
}

/** Those that FAPI 2.0 allows. Ed25519 is the newer name of EdDSA. */
const algorithms = ["ES256", "PS256", "EdDSA", "Ed25519"];
/** This fits a proof by the largest RSA key, for a long URL. */
const maxSize = 8 << 10;

/** Reads a request's DPoP headers, or throws a DPoPError. It passes on none of jose's errors, which carry parts of the proof. */
export async function readProof([text = "", ...more]: string[]): Promise<Proof> {
  if (more.length > 0 || text.length > maxSize) invalid("send one DPoP header, of at most 8 kB");
  const header = attempt(() => decodeProtectedHeader(text));
  if (!header || !algorithms.includes(header.alg ?? "")) {
    invalid("it must be a JWT that is signed with ES256, PS256 or EdDSA, and has only the public key as its jwk");
  }
  if (header.typ !== "dpop+jwt" || !header.jwk) invalid("its header must have the typ dpop+jwt, and a jwk");
  const key = await EmbeddedJWK(header).catch(() => undefined);
  if (!key || !fits(key)) invalid("the key must be a public one: P-256, Ed25519, or RSA of 2048 to 4096 bits");
  await compactVerify(text, key, { algorithms }).catch(() => invalid("its signature is wrong"));

  const claims: Record<string, unknown> = attempt(() => decodeJwt(text)) ?? {};
  const malformed = () => invalid("it must have jti, htm and htu as text, and iat as a number");
  const textOf = (claim: unknown) => (typeof claim === "string" ? claim : claim === undefined || claim === null ? "" : malformed());
  return {
    key: await calculateJwkThumbprint(key),
    jti: textOf(claims.jti) || malformed(),
    iat: typeof claims.iat === "number" ? claims.iat : malformed(),
    htm: textOf(claims.htm),
    htu: textOf(claims.htu),
    ath: textOf(claims.ath),
    nonce: textOf(claims.nonce),
  };
}

/** The algorithm has fixed the curve. An RSA key may be weak, or so large that checking it would be a way to load the server. */
function fits({ algorithm }: CryptoKey): boolean {
  if (algorithm.name !== "RSA-PSS") return true;
  const { modulusLength, publicExponent } = algorithm as { name: string; modulusLength: number; publicExponent: Uint8Array };
  return modulusLength >= 2048 && modulusLength <= 4096 && publicExponent.length <= 4;
}

function attempt<T>(decode: () => T): T | undefined {
  try {
    return decode();
  } catch {
    return undefined;
  }
}

export function invalid(why: string): never {
  throw new DPoPError("invalid", why);
}
