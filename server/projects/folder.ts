import * as fs from "node:fs";
import { readdir, readlink, realpath, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { isAbsolute, join, sep } from "node:path";
import { promisify } from "node:util";
import { decodeLossless, encodeLossless } from "../../sandbox/lossless.ts";
import { Problem } from "../problem.ts";
import type { Entry } from "./entries.ts";

const READ_WHOLE_BYTES = 1024 * 1024;
/** Waiting for each small file in turn would take most of the time of copying a large project. */
const AHEAD = { files: 64, bytesEach: 64 * 1024 };
/** For a small file these take half the time of those in fs/promises. */
const [lstat, readFile] = [promisify(fs.lstat), promisify(fs.readFile)];

export function isWithin(folder: string, path: string) {
  return `${path}${sep}`.startsWith(folder.endsWith(sep) ? folder : `${folder}${sep}`);
}

/** The real path of a folder that may become a project. `home` is Stoa's own, which holds its key. */
export async function checkFolder(typed: string, home: string): Promise<string> {
  const given = typed.replace(/^~(?=[/\\]|$)/, homedir);
  if (!isAbsolute(given)) throw new Problem("invalid", `Give the folder's full path: "${typed}" is a relative one.`);
  const path = await realpath(given).catch(() => undefined);
  if (!path) throw new Problem("invalid", `There is no folder ${given}.`);
  if (!(await stat(path)).isDirectory()) throw new Problem("invalid", `${given} is a file, not a folder.`);
  if (isWithin(home, path)) throw new Problem("invalid", `${given} is inside STOA_HOME, which holds Stoa's own data.`);
  return path;
}

/** Everything in a folder, with links as links. It skips `home`, and what is neither file, folder nor link. */
export async function* folderEntries(
  root: string,
  home: string,
  folder = "",
  isWanted = (_path: string) => true,
): AsyncGenerator<Entry> {
  const names = await readdir(encodeLossless(join(root, folder)), "buffer").catch(unreadable(join(root, folder)));
  const paths = names.map((name) => (folder ? `${folder}/` : "") + decodeLossless(name)).filter(isWanted);
  for await (const { path, file, stats, bytes } of readAhead(root, paths)) {
    // In a git worktree, .git is a file that points to a repository elsewhere on the server.
    if (!stats || join(root, path) === home || (path === ".git" && !stats.isDirectory())) continue;
    const { size, mtime } = stats;
    if (stats.isSymbolicLink()) {
      yield { kind: "symlink", path, target: decodeLossless(await readlink(file, "buffer")) };
    } else if (stats.isDirectory()) {
      yield { kind: "directory", path };
      yield* folderEntries(root, home, path, isWanted);
    } else if (stats.isFile()) {
      const open = async () =>
        size > READ_WHOLE_BYTES
          ? fs.createReadStream(file, { end: size - 1 })
          : (bytes ?? readFile(file).catch(unreadable(join(root, path))));
      yield { kind: "file", path, size, mtime, mode: stats.mode & 0o777, open };
    }
  }
}

async function* readAhead(root: string, paths: string[]) {
  for (let at = 0; at < paths.length; at += AHEAD.files) {
    const some = paths.slice(at, at + AHEAD.files).map(async (path) => {
      const file = encodeLossless(join(root, path));
      const stats = await lstat(file).catch(() => undefined);
      const isSmall = stats?.isFile() && stats.size <= AHEAD.bytesEach;
      return { path, file, stats, bytes: isSmall ? await readFile(file).catch(() => undefined) : undefined };
    });
    yield* await Promise.all(some);
  }
}

function unreadable(path: string) {
  return (error: NodeJS.ErrnoException): never => {
    throw new Problem("invalid", `${path} could not be read (${error.code}).`);
  };
}
