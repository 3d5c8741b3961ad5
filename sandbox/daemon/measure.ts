import { lstatSync } from "node:fs";
import { opendir } from "node:fs/promises";
import type { Params, Result } from "../protocol.ts";
import type { Layout } from "./layout.ts";

const BLOCK_BYTES = 512;

/** As `du` counts: blocks in use, a file with several names once, and no link followed. */
export async function measureWorkspace(
  { root }: Layout,
  { withinMs }: Params["workspace.measure"],
): Promise<Result<"workspace.measure">> {
  const deadline = performance.now() + withinMs;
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
