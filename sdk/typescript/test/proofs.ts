// Tokens and DPoP proofs are made here without the package's code, and may be wrong in any way.
import { constants, createHash, generateKeyPairSync, randomUUID, sign, type KeyPairKeyObjectResult as Pair } from "node:crypto";

const sha256 = (text: string) => createHash("sha256").update(text).digest("base64url");
const jwkOf = ({ publicKey }: Pair) => publicKey.export({ format: "jwk" });

export const newKey = () => generateKeyPairSync("ec", { namedCurve: "P-256" });

export const thumbprintOf = (pair: Pair) => sha256(JSON.stringify(jwkOf(pair), ["crv", "e", "kty", "n", "x", "y"]));

/** It leaves out whatever is null. */
export function jwt({ privateKey: key }: Pair, header: object, claims: object): string {
  const encode = (part: object) => Buffer.from(JSON.stringify(part, (_, value: unknown) => value ?? undefined)).toString("base64url");
  const signed = `${encode(header)}.${encode(claims)}`;
  const how = key.asymmetricKeyType === "rsa" ? { padding: constants.RSA_PKCS1_PSS_PADDING, saltLength: 32 } : {};
  const hash = key.asymmetricKeyType === "ed25519" ? null : "sha256";
  return `${signed}.${sign(hash, Buffer.from(signed), { key, dsaEncoding: "ieee-p1363", ...how }).toString("base64url")}`;
}

/** Unless it is changed, it is right for the shared scenarios' request. */
export const proofBy = (pair: Pair, token: string, claims?: object, header?: object) =>
  jwt(
    pair,
    { typ: "dpop+jwt", alg: "ES256", jwk: jwkOf(pair), ...header },
    { jti: randomUUID(), htm: "GET", htu: "http://example.com/", iat: 1_000_000, ath: sha256(token), ...claims },
  );
