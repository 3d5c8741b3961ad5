import { accessSync, constants, lstatSync, type Stats } from "node:fs";
import { dirname, join } from "node:path";
import { MAX_CHECKPOINT_BYTES, MAX_CHECKPOINT_FILES, MAX_FILE_BYTES, MAX_KEPT_BYTES } from "../../limits.ts";
import { encodeLossless } from "../../lossless.ts";
import type { Result } from "../../protocol.ts";

/** Without `stats` the file is gone. */
export type Candidate = { path: string; stats?: Stats };
export type LeftOut = Candidate & { reason: Result<"checkpoint.take">["leftOut"][number]["reason"] };
export type Selection = { taken: Candidate[]; leftOut: LeftOut[]; spent: number };

type Rules = {
  /** The files for which this holds share `budget` bytes, the smallest first. */
  isOnBudget(candidate: Candidate): boolean;
  budget: number;
  /** A baseline sends nothing to the server, so it takes any number of files at once. */
  isBaseline: boolean;
};

export const sizeOf = ({ stats }: Candidate) => stats?.size ?? 0;
export const isLarge = (candidate: Candidate) => sizeOf(candidate) > MAX_FILE_BYTES;

/** Sorts changed files into those that a checkpoint takes, in the given order, and those that it leaves out. */
export function select(workspace: string, candidates: Candidate[], rules: Rules): Selection {
  const affordable = new Set<Candidate>();
  let room = rules.budget;
  for (const candidate of candidates.filter(rules.isOnBudget).sort((a, b) => sizeOf(a) - sizeOf(b))) {
    room -= sizeOf(candidate);
    if (room >= 0) affordable.add(candidate);
  }

  const selection: Selection = { taken: [], leftOut: [], spent: 0 };
  const postponed: LeftOut[] = [];
  let bytes = 0;
  for (const candidate of candidates) {
    const { path, stats } = candidate;
    const isOnBudget = rules.isOnBudget(candidate);
    const isFull = selection.taken.length >= MAX_CHECKPOINT_FILES || bytes >= MAX_CHECKPOINT_BYTES;
    if (sizeOf(candidate) > MAX_KEPT_BYTES || (stats && isOnBudget && !affordable.has(candidate)))
      selection.leftOut.push({ ...candidate, reason: "too_large" });
    else if (isFull && !rules.isBaseline) postponed.push({ ...candidate, reason: "too_many" });
    else if (stats && !isRecordable(join(workspace, path), stats))
      selection.leftOut.push({ ...candidate, reason: "unreadable" });
    else {
      selection.taken.push(candidate);
      bytes += sizeOf(candidate);
      if (isOnBudget) selection.spent += sizeOf(candidate);
    }
  }
  return { ...selection, leftOut: [...postponed, ...selection.leftOut] };
}

/** What a file's entry in the log takes, whatever its size. */
const ENTRY_BYTES = 256;

/** The files that do not fit in `room` bytes, when the smallest are taken first. */
export function beyondRoom(candidates: Candidate[], room: number): Set<Candidate> {
  const keepable = candidates.filter((file) => file.stats && sizeOf(file) <= MAX_KEPT_BYTES);
  let left = room;
  return new Set(
    keepable
      .sort((a, b) => sizeOf(a) - sizeOf(b))
      .filter((file) => {
        left -= sizeOf(file) + ENTRY_BYTES;
        return left < 0;
      }),
  );
}

/** To git, a path is gone once it has become a folder, or a folder on its way has become a link. */
export function examine(workspace: string, paths: Iterable<string>): Candidate[] {
  const folders = new Map([[".", true]]);
  const stat = (path: string): Stats | undefined => {
    const parent = dirname(path);
    if (!folders.has(parent)) folders.set(parent, !!stat(parent)?.isDirectory());
    try {
      return folders.get(parent) ? lstatSync(encodeLossless(join(workspace, path))) : undefined;
    } catch {
      return undefined;
    }
  };
  return [...new Set(paths)].map((path) => {
    const stats = stat(path);
    return stats?.isDirectory() ? { path } : { path, stats };
  });
}

function isRecordable(path: string, stats: Stats) {
  try {
    if (stats.isFile()) accessSync(encodeLossless(path), constants.R_OK);
    return stats.isFile() || stats.isSymbolicLink();
  } catch {
    return false;
  }
}
