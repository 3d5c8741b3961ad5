import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { ALWAYS_IGNORED, byProductAt, CACHE_MARKERS, countByFolder, folderOf } from "../../by-products.ts";
import { MAX_IGNORED_FOLDER_FILES } from "../../limits.ts";
import { decodeLossless, encodeLossless } from "../../lossless.ts";
import { git, splitNul } from "../git/git.ts";
import type { Layout } from "../layout.ts";
import type { Store } from "./store.ts";

/* The files that a checkpoint may have to record. */

const EMPTY_BLOB = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391";

/** The recorded files that have changed or gone, and the new files that git does not ignore. */
export async function listChanged(store: Store) {
  const entered = new Set<string>();
  for (;;) {
    const rows = await store.list("-t", "--others", "--modified");
    const withTag = (tag: string) => rows.filter((row) => row.startsWith(tag)).map((row) => row.slice(2));
    const others = withTag("?");
    const nested = others.filter((path) => path.endsWith("/") && !entered.has(path));
    if (nested.length === 0)
      return { changed: withTag("C"), added: others.filter((path) => !path.endsWith("/")), entered };
    // git does not look inside a nested repository unless the index has an entry there. The entry names no real
    // file, so the next listing reports it as gone and it is removed again.
    for (const folder of nested) entered.add(folder);
    const entries = nested.map((folder) => `100644 ${EMPTY_BLOB}\t${folder}.stoa-look-inside\0`);
    await store.git(["update-index", "-z", "--replace", "--index-info"], encodeLossless(entries.join("")));
  }
}

/** The ignored files and folders that are not recorded. A folder ends in a slash. */
export function listIgnoredRoots(store: Store) {
  return store.list("--others", "--ignored", "--directory");
}

/**
 * The files among and under `roots`. Dependencies are given apart, by their topmost paths, and so is a folder that is
 * `crowded` with too many files. One that is among the `skipped` is not looked at.
 */
export function filesUnder(workspace: string, roots: string[], skipped: string[]) {
  const dependencies: string[] = [];
  const isWanted = (path: string, isCache = false) => {
    if (!isCache && byProductAt(path)?.kind !== "dependency") return !skipped.some((folder) => isIn(folder, path));
    dependencies.push(path);
    return false;
  };
  const wanted = roots.filter((path) => isWanted(path));
  const loose = wanted.filter((path) => !path.endsWith("/"));
  const counts = countByFolder(loose);
  const crowded = [...counts].flatMap(([folder, count]) => (count > MAX_IGNORED_FOLDER_FILES ? folder : []));
  const files = new Set(loose.filter((path) => !crowded.includes(folderOf(path))));
  for (const root of wanted.filter((path) => path.endsWith("/"))) {
    const found = walk(workspace, root, isWanted);
    if (!found) crowded.push(root);
    for (const path of found ?? []) files.add(path);
  }
  return { files: [...files], crowded, dependencies };
}

/** The top of the workspace is given as "", and stands only for the files that lie directly in it. */
function isIn(folder: string, path: string) {
  return folder ? path.startsWith(folder) : !path.includes("/");
}

/** Gives nothing once it has found too many. */
function walk(workspace: string, root: string, isWanted: (path: string, isCache?: boolean) => boolean) {
  const files: string[] = [];
  const folders = [root];
  for (let visited = 0; visited < folders.length; visited++) {
    const folder = folders[visited] as string;
    const entries = entriesOf(join(workspace, folder));
    const isCache = entries.some(({ name }) => CACHE_MARKERS.includes(name));
    if (!isWanted(folder, isCache)) continue;
    for (const { name, isFolder, isFile } of entries) {
      if (/^\.git$/i.test(name)) continue;
      if (isFolder && isWanted(`${folder}${name}/`)) folders.push(`${folder}${name}/`);
      if (isFile && isWanted(folder + name)) files.push(folder + name);
    }
    if (Math.max(files.length, folders.length) > MAX_IGNORED_FOLDER_FILES) return undefined;
  }
  return files;
}

/** A link counts as a file. A folder that is gone, or closed to its own owner, counts as empty. */
export function entriesOf(folder: string) {
  try {
    return readdirSync(encodeLossless(folder), { encoding: "buffer", withFileTypes: true }).map((entry) => ({
      name: decodeLossless(Buffer.from(entry.name)),
      isFolder: entry.isDirectory(),
      isFile: entry.isFile() || entry.isSymbolicLink(),
    }));
  } catch {
    return [];
  }
}

/** The files that the workspace's repository tracks although a rule ignores them, as after `git add --force`. */
export async function listTrackedYetIgnored({ workspace, env }: Layout): Promise<string[]> {
  if (!existsSync(join(workspace, ".git"))) return [];
  const patterns = ALWAYS_IGNORED.map((name) => `--exclude=${name}/`);
  const args = ["-c", "core.fsmonitor=false", "ls-files", "-z", "--cached", "--ignored", "--exclude-standard"];
  return splitNul(await git([...args, ...patterns], { cwd: workspace, env }).catch(() => ""));
}
