import type { Stats } from "node:fs";
import { MAX_SURVEYED } from "../../limits.ts";
import type { GitStart } from "../../protocol.ts";
import type { Selection } from "./selection.ts";
import type { Store } from "./store.ts";

/** What a workspace began with that its first checkpoint does not hold. A later change to any of it is told by this. */
export type Start = {
  /** The files whose content was not kept, each with its `stampOf`. */
  unkept: [path: string, stamp: string][];
  /** The ignored folders that had too many files. */
  crowded: string[];
  /** The topmost folders and files of dependencies. */
  dependencies: string[];
  /** The files whose permissions were not the usual ones. */
  permissions: [path: string, mode: number][];
  git: GitStart;
};

export type Unwatched = Pick<Start, "crowded" | "dependencies">;

/** In whole seconds, so that it stays the same through a backup. */
export const stampOf = (stats: Stats | undefined) => (stats ? `${stats.size} ${Math.floor(stats.mtimeMs / 1000)}` : "");

const UMASK = process.umask();

/** A file's permissions, unless they are those that a new file or a new program gets. */
export function unusualPermissions(stats: Stats): number | undefined {
  const mode = stats.mode & 0o777;
  return !stats.isFile() || mode === (0o666 & ~UMASK) || mode === (0o777 & ~UMASK) ? undefined : mode;
}

export function startOf({ taken, leftOut }: Selection, { crowded, dependencies }: Unwatched, git: GitStart): Start {
  const permissions = taken.flatMap(({ path, stats }): Start["permissions"] => {
    const mode = stats && unusualPermissions(stats);
    return mode === undefined ? [] : [[path, mode]];
  });
  return { unkept: leftOut.map(({ path, stats }) => [path, stampOf(stats)]), crowded, dependencies, permissions, git };
}

export const readStart = (store: Store) => store.read<Start>("start");

/** Any file that has changed since has a later change time. */
export const startTime = (store: Store) => store.timeOf("started");
export const markStart = (store: Store, time?: number) => store.markTime("started", time);

/** For each file that was removed, a time at which it was still there. */
export const lastSeen = (store: Store) => new Map(store.read<[string, number][]>("last-seen"));

export function noteRemoved(store: Store, paths: string[], seenAt: number) {
  if (paths.length === 0) return;
  // The first time stands. A file that a restore brings back and takes away again is still where it was moved to.
  const known = lastSeen(store);
  const added = paths.filter((path) => !known.has(path)).map((path) => [path, seenAt]);
  store.write("last-seen", [...known, ...added].slice(-MAX_SURVEYED));
}

const STASHES_KEPT = 20;

/** A rewind can return the files to a time when work was in a stash that has since been popped. */
export const stashesSeen = (store: Store) => store.read<string[]>("stashes") ?? [];

export function noteStash(store: Store, commit: string | undefined) {
  const seen = commit ? stashesSeen(store) : [];
  if (commit && !seen.includes(commit)) store.write("stashes", [...seen, commit].slice(-STASHES_KEPT));
}
