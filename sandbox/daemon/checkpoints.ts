import { accessSync, constants, existsSync, lstatSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { setImmediate as nextLoopTurn } from "node:timers/promises";
import type { Incoming } from "../channel.ts";
import { MAX_CHECKPOINT_BYTES, MAX_CHECKPOINT_FILES, MAX_FILE_BYTES } from "../limits.ts";
import { encodeLossless } from "../lossless.ts";
import type { Params, Result } from "../protocol.ts";
import { Activity } from "./activity.ts";
import { git, spawnGit, splitNul, storeEnv } from "./git.ts";
import type { Layout } from "./layout.ts";

type Checkpoint = Result<"checkpoint.take">;

/** Left out even where no .gitignore says so. */
const NEVER_RECORDED = ["node_modules", "__pycache__", ".venv", ".pytest_cache"];
const EMPTY_BLOB = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391";
const STORE_FILES = {
  HEAD: "ref: refs/heads/main\n",
  config: "[core]\nrepositoryformatversion = 0\nfilemode = true\nloosecompression = 1\n[gc]\nauto = 0\n",
  // Bytes are recorded as they are, whatever the workspace's .gitattributes ask for.
  "info/attributes": "* -text -filter -ident -working-tree-encoding\n",
  "info/exclude": NEVER_RECORDED.map((name) => `${name}/\n`).join(""),
};

/** Snapshots of the workspace as git trees, in a store apart from any .git of the user's. */
export class Checkpoints {
  readonly #layout: Layout;
  readonly #activity: Activity;
  #last: Checkpoint | undefined;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(layout: Layout) {
    this.#layout = layout;
    this.#activity = new Activity(layout.workspace, NEVER_RECORDED);
    for (const folder of ["objects", "refs", "info"]) mkdirSync(this.#inStore(folder), { recursive: true });
    if (this.hasBaseline()) return;
    for (const [name, content] of Object.entries(STORE_FILES)) writeFileSync(this.#inStore(name), content);
  }

  hasBaseline() {
    return existsSync(this.#inStore("baseline"));
  }

  take(params: Params["checkpoint.take"]): Promise<Checkpoint> {
    const taken = this.#queue.then(() => this.#take(params));
    this.#queue = taken.catch(() => {});
    return taken;
  }

  async sendObjects({ oids }: Params["checkpoint.objects"], { stream, signal }: Incoming) {
    const input = oids.map((oid) => `${oid}\n`).join("");
    const { child, exited } = spawnGit(["cat-file", "--batch"], { ...this.#options(), input, signal });
    await pipeline(child.stdout, stream, { end: false });
    await exited;
  }

  async #take({ from, force }: Params["checkpoint.take"]): Promise<Checkpoint> {
    // File events that the kernel has already queued are delivered first.
    await nextLoopTurn();
    const last = this.#last;
    const current = last && last.tree === from;
    if (current && !force && !this.#activity.touched && !last.leftOut.some(({ reason }) => reason === "too_many")) {
      return { ...last, changes: [] };
    }
    this.#last = undefined;
    this.#activity.reset();
    // Checkpoints run one at a time, so a lock can only be left from a daemon that died.
    rmSync(this.#inStore("index.lock"), { force: true });
    if (!from) rmSync(this.#inStore("index"), { force: true });

    const { paths, leftOut } = this.#withinLimits(await this.#candidates(!from), !from);
    if (paths.length > 0) {
      // Removals go first, so that a file can take the place of a folder.
      const isGone = (path: string) => !this.#stat(path) || this.#stat(path)?.isDirectory();
      await this.#updateIndex(["--force-remove"], paths.filter(isGone));
      await this.#updateIndex(
        ["--add", "--remove", "--replace"],
        paths.filter((path) => !isGone(path)),
      );
    }
    const tree = current && paths.length === 0 ? last.tree : (await this.#git(["write-tree"])).trim();
    const changes = from && from !== tree ? await this.#changes(from, tree) : [];
    if (!from) writeFileSync(this.#inStore("baseline"), tree);
    this.#last = { tree, changes: [], leftOut: leftOut.slice(0, 100), leftOutCount: leftOut.length };
    return { ...this.#last, changes };
  }

  /** Every path that is new, changed or gone since the index was last brought up to date. */
  async #candidates(isBaseline: boolean): Promise<string[]> {
    const entered = new Set<string>();
    for (;;) {
      const paths = splitNul(await this.#git(["ls-files", "-z", "--others", "--modified", "--exclude-standard"]));
      const nested = paths.filter((path) => path.endsWith("/") && !entered.has(path));
      if (nested.length === 0) {
        const files = paths.filter((path) => !path.endsWith("/"));
        return [...new Set([...files, ...(isBaseline ? await this.#trackedYetIgnored() : [])])];
      }
      // git does not look inside a nested repository unless the index has an entry there. The entry names no real
      // file, so the next listing reports it as gone and it is removed again.
      for (const folder of nested) entered.add(folder);
      const entries = nested.map((folder) => `100644 ${EMPTY_BLOB}\t${folder}.stoa-look-inside\0`);
      await this.#git(["update-index", "-z", "--replace", "--index-info"], encodeLossless(entries.join("")));
    }
  }

  async #trackedYetIgnored(): Promise<string[]> {
    const { workspace, env } = this.#layout;
    if (!existsSync(join(workspace, ".git"))) return [];
    const patterns = NEVER_RECORDED.map((name) => `--exclude=${name}/`);
    const args = ["-c", "core.fsmonitor=false", "ls-files", "-z", "--cached", "--ignored", "--exclude-standard"];
    return splitNul(await git([...args, ...patterns], { cwd: workspace, env }).catch(() => ""));
  }

  #withinLimits(candidates: string[], isBaseline: boolean) {
    const paths: string[] = [];
    const leftOut: Checkpoint["leftOut"] = [];
    let bytes = 0;
    for (const path of candidates) {
      const stats = this.#stat(path);
      const size = stats?.size ?? 0;
      const isSpecial = stats && !stats.isFile() && !stats.isDirectory() && !stats.isSymbolicLink();
      if (size > MAX_FILE_BYTES) leftOut.push({ path, reason: "too_large" });
      else if (isSpecial || (stats?.isFile() && !this.#isReadable(path))) leftOut.push({ path, reason: "unreadable" });
      else if (!isBaseline && (paths.length >= MAX_CHECKPOINT_FILES || bytes + size > MAX_CHECKPOINT_BYTES)) {
        leftOut.unshift({ path, reason: "too_many" });
      } else {
        paths.push(path);
        bytes += size;
      }
    }
    return { paths, leftOut };
  }

  async #changes(from: string, to: string): Promise<Checkpoint["changes"]> {
    const fields = splitNul(await this.#git(["diff-tree", "-r", "-z", "--no-renames", from, to]));
    const version = (mode = "", oid = "") => (mode === "000000" ? null : { oid, mode: mode as "100644" });
    const changes: Checkpoint["changes"] = [];
    for (let at = 0; at < fields.length; at += 2) {
      const [modeBefore, modeAfter, oidBefore, oidAfter] = (fields[at] as string).slice(1).split(" ");
      const path = fields[at + 1] as string;
      changes.push({ path, before: version(modeBefore, oidBefore), after: version(modeAfter, oidAfter) });
    }
    return changes;
  }

  async #updateIndex(flags: string[], paths: string[]) {
    if (paths.length === 0) return;
    await this.#git(["update-index", ...flags, "-z", "--stdin"], encodeLossless(`${paths.join("\0")}\0`));
  }

  #stat(path: string) {
    try {
      return lstatSync(encodeLossless(join(this.#layout.workspace, path)));
    } catch {
      return undefined;
    }
  }

  #isReadable(path: string) {
    try {
      accessSync(encodeLossless(join(this.#layout.workspace, path)), constants.R_OK);
      return true;
    } catch {
      return false;
    }
  }

  #git(args: string[], input?: Buffer) {
    return git(args, { ...this.#options(), input });
  }

  #options() {
    return { cwd: this.#layout.workspace, env: storeEnv(this.#layout) };
  }

  #inStore(name: string) {
    return join(this.#layout.checkpoints, name);
  }
}
