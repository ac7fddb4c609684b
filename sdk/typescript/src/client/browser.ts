import type { Authenticator, Device, News, Saved, WebAuthnJSON } from "./device.js";

const name = "pin-identity";

/** The device of a web page. Pages of one origin share its session. It needs HTTPS or localhost. */
export function browserDevice(): Device {
  const channel = new BroadcastChannel(name);
  return {
    platform: "web",
    passkeys,
    load: async () => ((await transact((store) => store.get("saved"))) as Saved | undefined) ?? {},
    save: (saved) => transact((store) => store.put(saved, "saved")).then(() => undefined),
    exclusively: async (work) => await navigator.locks.request(name, work),
    tellOtherTabs: (news) => channel.postMessage(news),
    hearOtherTabs: (listener) => channel.addEventListener("message", (event: MessageEvent<News>) => listener(event.data)),
  };
}

// With localStorage, the tab that gets the lock next might not yet see what the last one wrote.
function transact(use: (store: IDBObjectStore) => IDBRequest): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const opening = indexedDB.open(name);
    opening.onupgradeneeded = () => opening.result.createObjectStore(name);
    opening.onerror = () => reject(new Error("Cannot open IndexedDB", { cause: opening.error }));
    opening.onsuccess = () => {
      const transaction = opening.result.transaction(name, "readwrite", { durability: "strict" });
      const request = use(transaction.objectStore(name));
      transaction.oncomplete = () => resolve(request.result);
      transaction.onabort = () => reject(new Error("Cannot use IndexedDB", { cause: transaction.error }));
      opening.result.close(); // which waits for the transaction
    };
  });
}

const passkeys: Authenticator = {
  async create(options: unknown) {
    const publicKey = PublicKeyCredential.parseCreationOptionsFromJSON(options as PublicKeyCredentialCreationOptionsJSON);
    return asJSON(await navigator.credentials.create({ publicKey }));
  },
  async get(options: unknown) {
    const publicKey = PublicKeyCredential.parseRequestOptionsFromJSON(options as PublicKeyCredentialRequestOptionsJSON);
    return asJSON(await navigator.credentials.get({ publicKey }));
  },
};

function asJSON(credential: Credential | null): WebAuthnJSON {
  if (!(credential instanceof PublicKeyCredential)) throw new Error("The browser gave no passkey");
  return credential.toJSON() as WebAuthnJSON;
}
