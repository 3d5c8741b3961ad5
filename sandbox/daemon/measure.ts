import { existsSync, lstatSync, readdirSync } from "node:fs";
import { opendir } from "node:fs/promises";
import { join } from "node:path";
import type { Params, Result } from "../protocol.ts";
import { repositoryGit } from "./git/repository.ts";
import type { Layout } from "./layout.ts";

const BLOCK_BYTES = 512;

export async function measureWorkspace(
  layout: Layout,
  { withinMs, ...commits }: Params["workspace.measure"],
): Promise<Result<"workspace.measure">> {
  const [hasCommits, size] = await Promise.all([
    hasOwnCommits(layout, commits, AbortSignal.timeout(withinMs)),
    sizeOf(layout.root, performance.now() + withinMs),
  ]);
  return { ...size, hasCommits };
}

/** As `du` counts: blocks in use, a file with several names once, and no link followed. */
async function sizeOf(root: string, deadline: number) {
  // In Latin-1 a name is its bytes, whatever its encoding.
  const raw = (path: string) => Buffer.from(path, "latin1");
  const folders = [Buffer.from(root).toString("latin1")];
  const linked = new Set<number>();
  let bytes = 0;
  for (let folder = folders.pop(); folder; folder = folders.pop()) {
    try {
      for await (const { name } of await opendir(raw(folder), { encoding: "latin1", bufferSize: 256 })) {
        if (performance.now() > deadline) return { size: bytes, isPartial: true };
        const stats = lstatSync(raw(`${folder}/${name}`), { throwIfNoEntry: false });
        if (!stats || linked.has(stats.ino)) continue;
        if (stats.isDirectory()) folders.push(`${folder}/${name}`);
        else if (stats.nlink > 1) linked.add(stats.ino);
        bytes += stats.blocks * BLOCK_BYTES;
      }
    } catch {
      // A folder that is gone, or closed to its own owner, counts as empty.
    }
  }
  return { size: bytes, isPartial: false };
}

/** A commit on another branch, or a stash, shows in no checkpoint. In doubt there is one. */
async function hasOwnCommits(
  layout: Layout,
  { since, known }: { since: string; known: string[] },
  signal: AbortSignal,
) {
  // A workspace that was set aside may hold any.
  if (readdirSync(join(layout.root, "home")).some((name) => /^workspace-\d+$/.test(name))) return true;
  if (!existsSync(join(layout.workspace, ".git"))) return false;
  const args = ["rev-list", "--max-count=1", "--ignore-missing", `--since=${since}`, "--all", "--not", "--remotes"];
  return repositoryGit(layout, signal)([...args, ...known, "--"]).then(Boolean, () => true);
}
