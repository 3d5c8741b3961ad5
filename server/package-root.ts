import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

/** A file that ships with Stoa. This module sits one folder below the root, in `server/` or bundled into `dist/`. */
export function packagePath(...parts: string[]): string {
  return join(dirname(fileURLToPath(import.meta.url)), "..", ...parts);
}
