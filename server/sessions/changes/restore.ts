import { Problem } from "../../problem.ts";
import type { FileChange } from "../events.ts";
import type { OpenSession } from "../open-session.ts";
import { applyBlocks, type Block, blocksBetween } from "./blocks.ts";
import type { Attribution, Take } from "./checkpoints.ts";
import { CONTEXT } from "./hunks.ts";
import type { SessionRecord } from "./records.ts";
import { writeChanges } from "./transfer.ts";
import { isSame, isText, type Version, type Versions } from "./versions.ts";

/* What rejecting, rewinding and undoing share. All of it runs inside `Checkpoints.exclusively`, after a checkpoint. */

/** Writes the changes and records them as this person's. */
export async function restore(session: OpenSession, take: Take, by: Attribution, changes: FileChange[]) {
  const claim = { ...by, paths: changes.map(({ path }) => path) };
  try {
    const refused = await writeChanges(session.sandbox, session.versions, changes);
    return { refused, written: changes.filter(({ path }) => !refused.some((one) => one.path === path)) };
  } finally {
    // The files are written by now, so the action must still reach the log. A later checkpoint catches up.
    await take({ force: true, claim }).catch(() => {});
  }
}

/** The changes that take these back, keeping any made since in other lines. Throws if one is in the way. */
export async function reversalOf(changes: FileChange[], now: (path: string) => Version, versions: Versions) {
  const reversal: FileChange[] = [];
  for (const { path, before, after } of changes) {
    const { version, isClean } = await versions.merge(after, now(path), before);
    if (!isClean) throw new Problem("conflict", `${path} has changed in the same place since, so nothing was undone.`);
    if (!isSame(version, now(path))) reversal.push({ path, before: now(path), after: version });
  }
  return reversal;
}

/**
 * What a person takes back is no longer accepted, and all else stays so: losing an acceptance would make the next
 * commit revert work that has shipped. Gives the accepted version that goes with a restored file.
 */
export async function acceptedAfter(
  { path, before, after }: FileChange,
  { timeline, review }: SessionRecord,
  versions: Versions,
): Promise<Version> {
  const [accepted, base] = [review.accepted(path), timeline.base(path)];
  if (isSame(accepted, base) || isSame(after, base)) return base;
  // Returning to a later state brings changes in, which nobody has accepted by that.
  const isForward = timeline.firstSeen(path, after) > timeline.firstSeen(path, before);
  const version = isForward ? accepted : (await versions.merge(before, accepted, after)).version;
  if (!isText(base) || !isText(version) || !isText(after)) return version;

  const [old, kept] = [await versions.lines(base), await versions.lines(version)];
  const remaining = blocksBetween(old, await versions.lines(after));
  const isStillChanged = ({ oldStart, oldEnd }: Block) =>
    remaining.some((one) => one.oldStart <= oldEnd + CONTEXT && one.oldEnd >= oldStart - CONTEXT);
  return versions.save(applyBlocks(old, kept, blocksBetween(old, kept).filter(isStillChanged)), version.mode);
}

/** For an undo: accepts again what the action had withdrawn. Call it before the files are written. */
export async function reacceptance(withdrawn: FileChange[], { review }: SessionRecord, versions: Versions) {
  const changes: FileChange[] = [];
  for (const { path, before, after } of withdrawn) {
    const now = review.accepted(path);
    changes.push({ path, before: now, after: (await versions.merge(after, now, before)).version });
  }
  return changes;
}
