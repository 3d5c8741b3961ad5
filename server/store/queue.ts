/** Gives a function that waits for its turn, first come first served, and resolves to what ends that turn. */
export function queue(): () => Promise<() => void> {
  let last: Promise<void> = Promise.resolve();
  return async () => {
    const previous = last;
    let release = () => {};
    last = new Promise((resolve) => {
      release = resolve;
    });
    await previous;
    return release;
  };
}

type Ending = Record<"commit" | "rollback", () => Promise<void>>;

/** Begins a transaction once it has its turn, and keeps the turn until the transaction ends. */
export async function beginInTurn<Transaction extends Ending>(
  takeTurn: ReturnType<typeof queue>,
  begin: () => Promise<Transaction>,
) {
  const release = await takeTurn();
  const transaction = await begin().catch((error) => {
    release();
    throw error;
  });
  const ending: Ending = transaction;
  for (const name of ["commit", "rollback"] as const) {
    const end = ending[name].bind(transaction);
    ending[name] = () => end().finally(release);
  }
  return transaction;
}
