import { accessSync, constants, lstatSync, type Stats } from "node:fs";
import { dirname, join } from "node:path";
import { MAX_CHECKPOINT_BYTES, MAX_CHECKPOINT_FILES, MAX_FILE_BYTES } from "../../limits.ts";
import { encodeLossless } from "../../lossless.ts";
import type { Result } from "../../protocol.ts";

type Selection = { present: string[]; gone: string[]; leftOut: Result<"checkpoint.take">["leftOut"] };

/**
 * Sorts changed paths into those that a checkpoint records, removes and leaves out. Both sides of a change go to the
 * server, so `oldSizes` count toward the limit too. A baseline sends nothing, has no `oldSizes`, and takes them all.
 */
export function selectPaths(workspace: string, paths: string[], oldSizes: Map<string, number> | undefined): Selection {
  const selection: Selection = { present: [], gone: [], leftOut: [] };
  const postponed: Selection["leftOut"] = [];
  const stat = statWithoutLinks(workspace);
  let bytes = 0;
  for (const path of paths) {
    const found = stat(path);
    const stats = found?.isDirectory() ? undefined : found;
    const cost = (stats?.size ?? 0) + (oldSizes?.get(path) ?? 0);
    const isFull =
      selection.present.length + selection.gone.length >= MAX_CHECKPOINT_FILES || bytes + cost > MAX_CHECKPOINT_BYTES;
    if (stats && stats.size > MAX_FILE_BYTES) selection.leftOut.push({ path, reason: "too_large" });
    else if (stats && !isRecordable(join(workspace, path), stats))
      selection.leftOut.push({ path, reason: "unreadable" });
    else if (oldSizes && isFull) postponed.push({ path, reason: "too_many" });
    else {
      (stats ? selection.present : selection.gone).push(path);
      bytes += cost;
    }
  }
  return { ...selection, leftOut: [...postponed, ...selection.leftOut] };
}

/** To git, a path is gone once a folder on its way has become a link. */
function statWithoutLinks(workspace: string) {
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
  return stat;
}

function isRecordable(path: string, stats: Stats) {
  try {
    if (stats.isFile()) accessSync(encodeLossless(path), constants.R_OK);
    return stats.isFile() || stats.isSymbolicLink();
  } catch {
    return false;
  }
}
