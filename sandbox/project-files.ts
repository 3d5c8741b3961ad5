/* Which files hold a project's instructions for the agent. The server and the daemon both look for them. */

import { readdir, realpath, stat } from "node:fs/promises";
import { join, sep } from "node:path";

const NAMES = [".hermes.md", "hermes.md", "agents.md", "claude.md", ".cursorrules"];

/**
 * Where the copy of a repository's subfolder keeps the project files of the folders above it, under their paths in
 * the repository. Nothing in `.git` is a change, so they are never written back.
 */
export const INHERITED_FILES = ".git/stoa/inherited";

/**
 * The project files in one folder under the real path `top`, relative to that. A link counts only if it leads to a
 * document under `top`, or a repository could have any file read out by it.
 */
export async function projectFilesIn(top: string, folder: string) {
  const listed = await readdir(join(top, folder)).catch(() => []);
  const paths: string[] = [];
  for (const name of NAMES.flatMap((wanted) => listed.filter((one) => one.toLowerCase() === wanted))) {
    const real = await realpath(join(top, folder, name)).catch(() => "");
    const isDocument = /(\.(md|mdc|markdown|txt)|rules)$/i.test(real) && real.startsWith(join(top, sep));
    if (isDocument && (await stat(real).catch(() => undefined))?.isFile()) paths.push(join(folder, name));
  }
  return paths;
}
