import type { components } from "../schema.js";
import type { Signer } from "./device.js";

export type Tokens = components["schemas"]["Tokens"];

/** An access token, with its times on this device's clock. */
export interface Access {
  token: string;
  /** The key that it is bound to, if any. */
  signer?: Signer;
  userId: string;
  familyId: string;
  renewAt: number;
  expiresAt: number;
}

/** Goes by the token's length of life and not by its dates, because a device's clock may be hours off. */
export function accessOf({ accessToken: { token, type, notBefore, expirationDate } }: Tokens, now: number, proved?: Signer): Access {
  const life = Date.parse(expirationDate) - Date.parse(notBefore);
  const payload = (token.split(".")[1] ?? "").replace(/-/g, "+").replace(/_/g, "/");
  const { sub, fid } = JSON.parse(atob(payload)) as { sub: string; fid: string };
  const signer = type === "DPoP" ? proved : undefined;
  return { token, signer, userId: sub, familyId: fid, renewAt: now + 0.9 * life, expiresAt: now + life };
}
