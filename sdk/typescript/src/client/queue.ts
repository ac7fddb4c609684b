export type Exclusively = <T>(work: () => Promise<T>) => Promise<T>;

/** Runs one piece of work at a time, within one page or app. */
export function newQueue(): Exclusively {
  let last: Promise<unknown> = Promise.resolve();
  return (work) => {
    const result = last.then(work);
    last = result.catch(() => undefined);
    return result;
  };
}
