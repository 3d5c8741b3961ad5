import * as fs from "node:fs/promises";
import { dirname } from "node:path";
import { encodeLossless } from "./lossless.ts";

/** Removes `from` and the folders above it, short of `root`, for as long as they are empty. */
export async function removeEmptyFolders(root: string, from: string) {
  try {
    for (let folder = from; folder !== root; folder = dirname(folder)) await fs.rmdir(encodeLossless(folder));
  } catch {
    // The first folder that still holds something ends the walk.
  }
}
