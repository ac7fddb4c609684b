import {
  startAuthentication,
  startRegistration,
  type PublicKeyCredentialCreationOptionsJSON,
  type PublicKeyCredentialRequestOptionsJSON,
} from "@simplewebauthn/browser";
import { BrowserKey } from "./browser-key.js";
import { newTabLock } from "./browser-lock.js";
import { newStorage } from "./browser-storage.js";
import type { Authenticator, Device, News } from "./device.js";

const name = "pin-identity";

/** The device of a web page. Pages of one origin share its session. It needs HTTPS or localhost. On a server it does nothing. */
export function browserDevice(): Device {
  const page = typeof window === "undefined" ? undefined : window;
  const channel = page && new BroadcastChannel(name);
  const storage = newStorage(name);
  const lock = newTabLock(name);
  const key = new BrowserKey(name);
  return {
    platform: "web",
    passkeys,
    signer: key.signer,
    load: storage.load,
    save: async (saved) => {
      lock.check();
      await storage.save(saved);
    },
    exclusively: lock.exclusively,
    tellOtherTabs: (news) => {
      // Without IndexedDB, the other tabs would refresh with keys of their own, and be refused.
      if (news === "signed-in" && key.inMemory) channel?.postMessage(key.inMemory);
      channel?.postMessage(news);
    },
    hearOtherTabs: (listener) =>
      channel?.addEventListener("message", ({ data }: MessageEvent<News | CryptoKeyPair>) => {
        if (typeof data === "string") listener(data);
        else key.inMemory = data;
      }),
    hearOfNetwork: (listener) => page?.addEventListener("online", listener),
  };
}

// The library also takes a password manager's credential, and works in browsers that lack WebAuthn's JSON helpers.
const passkeys: Authenticator = {
  async create(options: unknown) {
    return { ...(await startRegistration({ optionsJSON: options as PublicKeyCredentialCreationOptionsJSON })) };
  },
  async get(options: unknown, { autofill = false } = {}) {
    const optionsJSON = options as PublicKeyCredentialRequestOptionsJSON;
    return { ...(await startAuthentication({ optionsJSON, useBrowserAutofill: autofill })) };
  },
};
