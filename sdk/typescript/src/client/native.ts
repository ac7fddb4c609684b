import type { Authenticator, Device, Saved, Signer } from "./device.js";
import { newQueue } from "./queue.js";

/** Storage for secrets. The module expo-secure-store has this shape. */
export interface Keychain {
  getItemAsync(key: string): Promise<string | null>;
  setItemAsync(key: string, value: string): Promise<void>;
}

export interface NativeOptions {
  platform: "ios" | "android";
  keychain: Keychain;
  passkeys?: Authenticator;
  /** For `dpop`. Opens a key in the phone's hardware, and makes one only if there is none. It must throw if it cannot tell. */
  signer?: () => Promise<Signer>;
}

const key = "pin-identity";

/** The device of a native app, or of an app in a web view. Make one for the whole app. */
export function nativeDevice({ platform, keychain, passkeys, signer }: NativeOptions): Device {
  return {
    platform,
    passkeys,
    signer,
    load: async () => parse(await keychain.getItemAsync(key)),
    save: (saved) => keychain.setItemAsync(key, JSON.stringify(saved)),
    exclusively: newQueue(),
  };
}

// A damaged entry means signing in again. The parser's error would quote the tokens.
function parse(text: string | null): Saved {
  try {
    return (JSON.parse(text ?? "{}") as Saved | null) ?? {};
  } catch {
    return {};
  }
}
