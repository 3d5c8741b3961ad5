import { randomBytes } from "node:crypto";
import * as fs from "node:fs/promises";
import { dirname, join } from "node:path";
import { removeEmptyFolders } from "../../../sandbox/empty-folders.ts";
import { encodeLossless } from "../../../sandbox/lossless.ts";
import { messageOf } from "../../problem.ts";
import { isWithin } from "../../projects/folder.ts";
import { sha256 } from "../../text/sha256.ts";
import type { EventOf, FileChange, FileVersion } from "../events.ts";

const LINK = "120000";

type Options = { folder: string; home: string; load(hash: string): Promise<Buffer | undefined> };
type Outcome = Pick<EventOf<"changes.applied">, "applied" | "refused">;

/**
 * Writes a session's changes into the folder that it was copied from. A file that is no longer as the session knew
 * it is refused and the rest go ahead. Paths came from the sandbox, so none is followed through a link.
 */
export async function applyChanges(changes: FileChange[], options: Options): Promise<Outcome> {
  const outcome: Outcome = { applied: [], refused: [] };
  // Removals go first, so that a file can take the place of a folder.
  const due = changes.toSorted((a, b) => Number(!!a.after) - Number(!!b.after));
  for (const change of due) {
    try {
      await applyOne(change, options);
      outcome.applied.push(change.path);
    } catch (error) {
      outcome.refused.push({ path: change.path, reason: messageOf(error) });
    }
  }
  return outcome;
}

async function applyOne({ path, before: expected, after }: FileChange, { folder, home, load }: Options) {
  const target = join(folder, path);
  if (!isWithin(folder, target) || isWithin(home, target)) throw new Error("it lies outside the project");
  for (let parent = dirname(target); parent !== folder; parent = dirname(parent)) {
    const stats = await fs.lstat(encodeLossless(parent)).catch(() => undefined);
    if (stats && !stats.isDirectory()) throw new Error("a folder on its path is now a link or a file");
  }

  const file = encodeLossless(target);
  const stats = await fs.lstat(file).catch(() => undefined);
  if (stats && !stats.isFile() && !stats.isSymbolicLink())
    throw new Error("something other than a file is in its place");
  const hash = stats && sha256(await (stats.isFile() ? fs.readFile(file) : fs.readlink(file, "buffer")));
  const holds = (version: FileVersion | null) =>
    hash === version?.hash && !!stats?.isSymbolicLink() === (version?.mode === LINK);
  if (!holds(expected) && !holds(after)) throw new Error("it changed in the folder after it was copied");

  if (!after) {
    await fs.rm(file, { force: true });
    return removeEmptyFolders(folder, dirname(target));
  }
  const bytes = await load(after.hash);
  if (!bytes) throw new Error("its content is missing from the session");
  await fs.mkdir(encodeLossless(dirname(target)), { recursive: true });
  // Written beside it and renamed, so that the user's file is never half there.
  const draft = encodeLossless(join(dirname(target), `.stoa-${randomBytes(6).toString("hex")}`));
  try {
    if (after.mode === LINK) await fs.symlink(bytes, draft);
    else await fs.writeFile(draft, bytes, { mode: after.mode === "100755" ? 0o777 : 0o666, flag: "wx" });
    if (after.mode !== LINK && stats?.isFile()) {
      await fs.chown(draft, stats.uid, stats.gid).catch(() => {});
      await fs.chmod(
        draft,
        after.mode === expected?.mode ? stats.mode : withExecutable(stats.mode, after.mode === "100755"),
      );
    }
    await fs.rename(draft, file);
  } finally {
    await fs.rm(draft, { force: true });
  }
}

function withExecutable(mode: number, executable: boolean) {
  return executable ? mode | ((mode & 0o444) >> 2) : mode & ~0o111;
}
