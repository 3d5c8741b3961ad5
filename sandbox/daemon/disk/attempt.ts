/** For a look at a file or a process that may be gone or closed to this user. Gives nothing if it fails. */
export function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
