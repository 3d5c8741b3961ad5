import { setImmediate as nextLoopTurn } from "node:timers/promises";

/** Gives a function that resolves with a run of `work` that began after the call. Runs take turns, and callers who wait share one. */
export function coalesced<T>(work: () => Promise<T>): () => Promise<T> {
  let last: Promise<unknown> = Promise.resolve();
  let next: Promise<T> | undefined;
  return () => {
    if (next) return next;
    next = last.then(async () => {
      await nextLoopTurn();
      next = undefined;
      return work();
    });
    last = next.catch(() => {});
    return next;
  };
}
