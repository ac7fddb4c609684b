import type { Saved } from "./device.js";

const deadline = 2000;

/**
 * IndexedDB comes first: with localStorage, the tab that gets the lock next might not yet see what the last one wrote.
 * What it cannot take goes to localStorage, or else stays in memory. The cookies hold the session, so nothing here may stop one.
 */
export function newStorage(name: string): { load: () => Promise<Saved>; save: (saved: Saved) => Promise<void> } {
  let inMemory: Saved | undefined;
  return {
    async load() {
      const spare = inMemory ?? attempt(() => JSON.parse(localStorage.getItem(name) ?? "null") as Saved | null);
      return spare ?? ((await transact(name, (store) => store.get("saved")).catch(() => undefined)) as Saved | undefined) ?? {};
    },
    async save(saved) {
      const stored = await transact(name, (store) => store.put(saved, "saved")).then(() => true, () => false);
      const spared = attempt(() => {
        if (stored) localStorage.removeItem(name);
        else localStorage.setItem(name, JSON.stringify(saved));
        return true;
      });
      inMemory = stored || spared ? undefined : saved;
    },
  };
}

function attempt<T>(use: () => T): T | undefined {
  try {
    return use();
  } catch {
    return undefined;
  }
}

export function transact(name: string, use: (store: IDBObjectStore) => IDBRequest): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const opening = indexedDB.open(name);
    const fail = () => reject(new Error("Cannot use IndexedDB"));
    setTimeout(fail, deadline);
    opening.onupgradeneeded = () => opening.result.createObjectStore(name);
    opening.onerror = fail;
    opening.onsuccess = () => {
      const transaction = opening.result.transaction(name, "readwrite", { durability: "strict" });
      const request = use(transaction.objectStore(name));
      transaction.oncomplete = () => resolve(request.result);
      transaction.onabort = fail;
      opening.result.close(); // which waits for the transaction
    };
  });
}
