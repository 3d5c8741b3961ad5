/*
 * What tools make by themselves, known by name. These names count only for files that git ignores, so a `build` folder
 * of source code is like any other.
 */

/** Ignored even where no .gitignore says so. */
export const ALWAYS_IGNORED = ["node_modules", "__pycache__", ".venv", ".pytest_cache"];
export const VIM_SWAP_FILES = ".*.sw[m-p]";

/** A folder that holds one of these is a cache or a virtual environment, whatever its name. */
export const CACHE_MARKERS = ["CACHEDIR.TAG", "pyvenv.cfg"];

const DEPENDENCY_FOLDER =
  /(^|\/)(node_modules|bower_components|vendor|Pods|CMakeFiles|htmlcov|__pycache__|[^/]+\.egg-info|\.?venv|\.[\w-]*cache|\.(bundle|dart_tool|gradle|hypothesis|next|nox|nuxt|nyc_output|pnpm-store|svelte-kit|terraform|tox|turbo|yarn))\//;
const DEPENDENCY_FILE = /(\.(py[co]|o|class|tsbuildinfo)|(^|\/)\.(DS_Store|coverage|eslintcache|[^/]*\.sw[m-p]))$/;
const BUILD_FOLDER = /(^|\/)(dist|_?build|_site|out|target|bin|obj|coverage|logs?|tmp)\//;

/**
 * - `dependency`: an installed package, a cache or an object file. No checkpoint looks at these.
 * - `build`: the output of a build, or a log. It is recorded when a turn ends, and is not part of the diff.
 *
 * `root` is the folder that makes it so, with a final slash, or else the file itself.
 */
export type ByProduct = { kind: "dependency" | "build"; root: string };

/** The path of a folder ends in a slash. */
export function byProductAt(path: string): ByProduct | undefined {
  const upTo = (found: RegExpExecArray | null) => found && path.slice(0, found.index + found[0].length);
  const dependency = upTo(DEPENDENCY_FOLDER.exec(path));
  const build = upTo(BUILD_FOLDER.exec(path));
  if (dependency) return { kind: "dependency", root: dependency };
  if (DEPENDENCY_FILE.test(path)) return { kind: "dependency", root: build ?? path };
  if (build || path.endsWith(".log")) return { kind: "build", root: build ?? path };
  return undefined;
}

/** The folder of a file, with a final slash. It is empty at the top. */
export const folderOf = (path: string) => path.slice(0, path.lastIndexOf("/") + 1);

/** How many of these files each folder holds. */
export function countByFolder(paths: Iterable<string>) {
  const counts = new Map<string, number>();
  for (const path of paths) counts.set(folderOf(path), (counts.get(folderOf(path)) ?? 0) + 1);
  return counts;
}
