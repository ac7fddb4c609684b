import { IdentityError } from "./errors.js";
import { newQueue, type Exclusively } from "./queue.js";

/** Longer than a call may take. A tab that holds the lock for so long is paused. */
const patience = 15_000;

const lost = () => new IdentityError("NO_ANSWER", "The page was paused, and another tab took over.");

/** A lock across tabs. `check` throws in work that has lost it. Without Web Locks, the service's grace period covers the tabs. */
export function newTabLock(name: string): { exclusively: Exclusively; check: () => void } {
  const inTurn = newQueue();
  let taken = false;

  async function acrossTabs<T>(work: () => Promise<T>): Promise<T> {
    taken = false;
    const locks = (globalThis as { navigator?: { locks?: LockManager } }).navigator?.locks;
    if (!locks) return work();
    const stopWatching = evictPausedTab(locks, name);
    let working: Promise<T> | undefined;
    await locks
      .request(name, () => {
        stopWatching();
        return (working = work()).catch(() => undefined);
      })
      .catch(() => (taken = working !== undefined));
    stopWatching();
    return working ?? work(); // the lock may be denied
  }

  return {
    exclusively: (work) => inTurn(() => acrossTabs(work)),
    check() {
      if (taken) throw lost();
    },
  };
}

// The next tab repeats the paused one's refresh under its saved key, so this is never taken for theft.
function evictPausedTab(locks: LockManager, name: string): () => void {
  const holder = () => locks.query().then(({ held }) => held?.find((lock) => lock.name === name)?.clientId, () => undefined);
  let before = holder();
  const look = async () => {
    const [was, is] = await Promise.all([before, (before = holder())]);
    if (is && is === was) await locks.request(name, { steal: true }, () => undefined);
  };
  const timer = setInterval(() => void look().catch(() => undefined), patience);
  return () => clearInterval(timer);
}
