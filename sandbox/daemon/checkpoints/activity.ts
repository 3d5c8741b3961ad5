import { type FSWatcher, lstatSync, readdirSync, watch } from "node:fs";
import { basename, join } from "node:path";

const MAX_WATCHED_FOLDERS = 4000;

/**
 * Tells whether anything in the workspace may have changed, so that most checkpoints need no scan. When it cannot
 * be sure (not Linux, too many folders, no watches left) it always says yes.
 */
export class Activity {
  readonly #skipped: Set<string>;
  readonly #watchers = new Map<string, FSWatcher>();
  /** Paths that were created, moved or removed, and may be folders whose watches need renewing. */
  readonly #moved: Set<string>;
  #touched = true;
  #reliable = process.platform === "linux";

  constructor(root: string, skippedFolders: string[]) {
    this.#skipped = new Set([".git", ...skippedFolders]);
    this.#moved = new Set([root]);
  }

  get touched() {
    return this.#touched || !this.#reliable;
  }

  /**
   * Call before a scan: whatever happens from here on is noticed. Returns the paths that were created, moved or removed
   * since the last call, if they are known.
   */
  reset(): string[] | undefined {
    const moved = [...this.#moved];
    this.#touched = false;
    try {
      for (const path of this.#moved) if (this.#watchers.has(path)) this.#unwatch(path);
      for (const path of this.#moved) if (this.#reliable && isFolder(path)) this.#watch(path);
    } catch {
      this.#reliable = false;
      this.#unwatch("");
    }
    this.#moved.clear();
    return this.#reliable ? moved : undefined;
  }

  #watch(folder: string) {
    if (this.#watchers.has(folder) || this.#skipped.has(basename(folder))) return;
    if (this.#watchers.size >= MAX_WATCHED_FOLDERS) throw new Error("Too many folders to watch");
    const watcher = watch(folder, (kind, name) => {
      this.#touched = true;
      if (kind === "rename" && name && this.#reliable) this.#moved.add(join(folder, name));
    });
    watcher.on("error", () => {
      this.#reliable = false;
    });
    this.#watchers.set(folder, watcher);
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      if (entry.isDirectory()) this.#watch(join(folder, entry.name));
    }
  }

  #unwatch(folder: string) {
    for (const [path, watcher] of this.#watchers) {
      if (path !== folder && !path.startsWith(`${folder}/`)) continue;
      watcher.close();
      this.#watchers.delete(path);
    }
  }
}

function isFolder(path: string) {
  try {
    return lstatSync(path).isDirectory();
  } catch {
    return false;
  }
}
