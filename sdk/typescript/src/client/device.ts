import type { components } from "../schema.js";

export type WebAuthnJSON = components["schemas"]["WebAuthnJSON"];

/** Makes and uses passkeys. Options and answers are in WebAuthn's JSON form. */
export interface Authenticator {
  create(options: WebAuthnJSON): Promise<WebAuthnJSON>;
  get(options: WebAuthnJSON, how?: { autofill?: boolean }): Promise<WebAuthnJSON>;
}

/** A P-256 key that never leaves the device. */
export interface Signer {
  /** The public key. */
  jwk: { kty?: string; crv?: string; x?: string; y?: string };
  /** Signs with ECDSA and SHA-256, and returns r and s as 64 bytes. */
  sign(data: Uint8Array<ArrayBuffer>): Promise<ArrayBuffer | Uint8Array>;
}

/** What outlives a restart. A browser has the two tokens in cookies instead. */
export interface Saved {
  refreshToken?: string;
  deviceToken?: string;
  /** The Idempotency-Key of a refresh that has no answer yet. */
  retryKey?: string;
  /** The person has signed out, but the service has not confirmed it. */
  signingOut?: boolean;
}

export type News = "signed-in" | "signed-out";

/** All that differs between a browser and a native app. */
export interface Device {
  platform: "web" | "ios" | "android";
  passkeys?: Authenticator;
  /** Opens the device's key, and makes one only if there is none. It throws if it cannot tell. */
  signer?: () => Promise<Signer>;
  load(): Promise<Saved>;
  save(saved: Saved): Promise<void>;
  /** Runs work while no other work runs, in any tab. */
  exclusively<T>(work: () => Promise<T>): Promise<T>;
  tellOtherTabs?(news: News): void;
  hearOtherTabs?(listener: (news: News) => void): void;
  /** Calls the listener when the network is back. */
  hearOfNetwork?(listener: () => void): void;
}
