import { transact } from "./browser-storage.js";
import type { Signer } from "./device.js";
import { IdentityError } from "./errors.js";

/** The key that all tabs share. Scripts can sign with it, but cannot export it. */
export class BrowserKey {
  /** Only in a browser that has no IndexedDB. Where that merely fails, another key would cost the person their session. */
  inMemory?: CryptoKeyPair;

  constructor(private readonly name: string) {}

  /** It reads the key each time, since another tab may have replaced a lost one. */
  readonly signer = async (): Promise<Signer> => {
    const { publicKey, privateKey } = await ((globalThis as { indexedDB?: IDBFactory }).indexedDB ? this.stored() : this.remembered());
    return {
      jwk: await crypto.subtle.exportKey("jwk", publicKey),
      sign: (data) => crypto.subtle.sign({ name: "ECDSA", hash: "SHA-256" }, privateKey, data),
    };
  };

  private async stored(): Promise<CryptoKeyPair> {
    const found = await this.read();
    if (found) return found;
    const made = await generate();
    // Unlike put, add fails if another tab was first. Both then read the same key.
    await transact(this.name, (store) => store.add(made, "key")).catch(() => undefined);
    return (await this.read()) ?? unusable();
  }

  private read(): Promise<CryptoKeyPair | undefined> {
    return transact(this.name, (store) => store.get("key")).catch(unusable) as Promise<CryptoKeyPair | undefined>;
  }

  private async remembered(): Promise<CryptoKeyPair> {
    const pair = this.inMemory ?? (await generate());
    return (this.inMemory ??= pair);
  }
}

const generate = () => crypto.subtle.generateKey({ name: "ECDSA", namedCurve: "P-256" }, false, ["sign"]);

function unusable(): never {
  throw new IdentityError("NO_ANSWER", "The browser's storage is out of reach.");
}
