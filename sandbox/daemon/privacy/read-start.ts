import { closeSync, constants, openSync, readSync } from "node:fs";
import { MAX_PRIVATE_FILE_BYTES } from "../../limits.ts";

const scratch = Buffer.allocUnsafe(MAX_PRIVATE_FILE_BYTES);

/** The result is empty if the file cannot be read, and holds only until the next call. A pipe is not waited for. */
export function readStart(path: string) {
  let file: number | undefined;
  try {
    file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    return scratch.subarray(0, readSync(file, scratch));
  } catch {
    return Buffer.alloc(0);
  } finally {
    if (file !== undefined) closeSync(file);
  }
}
