/** The first Ctrl-C or SIGTERM asks for an orderly end. A later one ends the process at once. */
export function onStopSignal(stop: (signal: NodeJS.Signals) => void) {
  let firstAt: number | undefined;
  const listener = (signal: NodeJS.Signals) => {
    if (firstAt === undefined) {
      firstAt = Date.now();
      return stop(signal);
    }
    // npm passes on a Ctrl-C that the terminal has already delivered, so one key press can arrive twice.
    if (Date.now() - firstAt > 1000) process.exit(130);
  };
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) process.on(signal, listener);
}
