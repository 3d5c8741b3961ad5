import { existsSync, lstatSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { setImmediate as nextLoopTurn } from "node:timers/promises";
import type { Incoming } from "../../channel.ts";
import { MAX_CHECKPOINT_BYTES, MAX_FILE_BYTES } from "../../limits.ts";
import { encodeLossless } from "../../lossless.ts";
import type { Params, Result } from "../../protocol.ts";
import type { Layout } from "../layout.ts";
import { Activity } from "./activity.ts";
import { git, spawnGit, splitNul, storeEnv } from "./git.ts";
import { selectPaths } from "./selection.ts";

type Checkpoint = Result<"checkpoint.take">;

/** Left out even where no .gitignore says so. */
const NEVER_RECORDED = ["node_modules", "__pycache__", ".venv", ".pytest_cache"];
const VIM_SWAP_FILES = ".*.sw[m-p]";
const EMPTY_BLOB = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391";
/**
 * Many files go into a pack, since a loose object takes a disk block of its own. git needs time by the square of a
 * pack's count to write it.
 */
const PACKED = { least: 500, most: 10_000 };
const STORE_FILES = {
  HEAD: "ref: refs/heads/main\n",
  config: "[core]\nrepositoryformatversion = 0\nfilemode = true\nloosecompression = 1\n[gc]\nauto = 0\n",
  // Bytes are recorded as they are, whatever the workspace's .gitattributes ask for.
  "info/attributes": "* -text -filter -ident -working-tree-encoding -export-ignore -export-subst\n",
  "info/exclude": `${NEVER_RECORDED.map((name) => `${name}/\n`).join("")}${VIM_SWAP_FILES}\n`,
};

/** Snapshots of the workspace as git trees, in a store apart from any .git of the user's. */
export class Checkpoints {
  readonly #layout: Layout;
  readonly #activity: Activity;
  /** What the file tools have written since the last checkpoint, with what each file held before. */
  readonly #written = new Map<string, Buffer | undefined>();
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

  noteWrite(realPath: string, before?: Buffer) {
    const path = relative(this.#layout.workspace, realPath);
    const isRecordable = path.split("/").every((part) => !/^(\.\.|\.git)$/i.test(part));
    if (isRecordable && !this.#written.has(path)) this.#written.set(path, before);
  }

  take(params: Params["checkpoint.take"]): Promise<Checkpoint> {
    const taken = this.#queue.then(() => this.#take(params));
    this.#queue = taken.catch(() => {});
    return taken;
  }

  async unrecorded(): Promise<string[]> {
    const listing = [
      "ls-files",
      "-z",
      "--others",
      "--ignored",
      "--exclude-standard",
      "--directory",
      "--no-empty-directory",
    ];
    const paths = [...(this.#last?.leftOut.map(({ path }) => path) ?? []), ...splitNul(await this.#git(listing))];
    // The nearest to the top are the likeliest to be named.
    return paths.sort((a, b) => a.length - b.length).slice(0, 5000);
  }

  async sendObjects({ oids, maxBytes }: Params["checkpoint.objects"], { stream, signal }: Incoming) {
    const input = oids.map((oid) => `${oid}\n`).join("");
    const { child, exited } = spawnGit(["cat-file", "--batch"], { ...this.#options(), input, signal });
    let room = maxBytes;
    for await (const chunk of child.stdout as AsyncIterable<Buffer>) {
      stream.write(chunk.subarray(0, room));
      room -= chunk.length;
      if (room <= 0) break;
    }
    child.kill();
    await exited;
  }

  async #take({ from, force }: Params["checkpoint.take"]): Promise<Checkpoint> {
    // File events that the kernel has already queued are delivered first.
    await nextLoopTurn();
    const last = this.#last;
    const current = last && last.tree === from;
    if (
      current &&
      !force &&
      !this.#activity.touched &&
      this.#written.size === 0 &&
      !last.leftOut.some(({ reason }) => reason === "too_many")
    ) {
      return { ...last, changes: [] };
    }
    this.#last = undefined;
    this.#activity.reset();
    const lastScan = this.#markScan();
    // Checkpoints run one at a time, so a lock can only be left from a daemon that died.
    rmSync(this.#inStore("index.lock"), { force: true });
    if (!from) rmSync(this.#inStore("index"), { force: true });

    const listed = await this.#candidates(!from);
    // A file that a tool wrote and git does not list is an ignored one. It is recorded from now on all the same.
    const ignored = new Map([...this.#written].filter(([path]) => !listed.has(path)));
    this.#written.clear();
    const paths = [...ignored.keys(), ...listed];
    const oldSizes = from ? await this.#oldSizes(from, paths.length) : undefined;
    const { present, gone, leftOut } = selectPaths(this.#layout.workspace, paths, oldSizes);
    // Removals go first, so that a file can take the place of a folder.
    await this.#updateIndex(["--force-remove"], gone);
    await this.#updateIndex(["--add", "--remove", "--replace"], present);

    const tree = current && present.length + gone.length === 0 ? last.tree : (await this.#git(["write-tree"])).trim();
    const changes = from && from !== tree ? await this.#changes(from, tree) : [];
    for (const change of changes) {
      const old = ignored.get(change.path);
      if (!old || change.before || !change.after) continue;
      change.before = { ...change.after, oid: (await this.#git(["hash-object", "-w", "--stdin"], old)).trim() };
    }
    this.#markUncovered(changes, lastScan, leftOut);
    if (!from) writeFileSync(this.#inStore("baseline"), tree);
    this.#last = { tree, changes: [], leftOut: leftOut.slice(0, 100), leftOutCount: leftOut.length };
    return { ...this.#last, changes };
  }

  /** Notes the time by the file system's own clock, and returns the time noted before. */
  #markScan(): number {
    const file = this.#inStore("scanned");
    const before = statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    writeFileSync(file, ".");
    return before;
  }

  /**
   * A file also enters a checkpoint when it stops being ignored or too large. It is not new then, and a restore must
   * not remove it.
   */
  #markUncovered(changes: Checkpoint["changes"], lastScan: number, leftOut: Checkpoint["leftOut"]) {
    const list = this.#inStore("left-out");
    const oldList = existsSync(list) ? readFileSync(list, "utf8") : "[]";
    const newList = JSON.stringify(leftOut.filter(({ reason }) => reason !== "too_many").map(({ path }) => path));
    if (newList !== oldList) writeFileSync(list, newList);
    const wereLeftOut = new Set<string>(JSON.parse(oldList));
    const rulesChanged = changes.some(({ path }) => basename(path) === ".gitignore");
    const vanished = new Set(changes.filter(({ after }) => !after).map(({ before }) => before?.oid));
    for (const change of changes.filter(({ before }) => !before)) {
      if (wereLeftOut.has(change.path)) change.wasThere = true;
      else if (rulesChanged && !vanished.has(change.after?.oid)) {
        const stats = lstatSync(encodeLossless(join(this.#layout.workspace, change.path)), { throwIfNoEntry: false });
        if (stats && (stats.birthtimeMs || stats.ctimeMs) <= lastScan) change.wasThere = true;
      }
    }
  }

  /** Every path that is new, changed or gone since the index was last brought up to date. */
  async #candidates(isBaseline: boolean): Promise<Set<string>> {
    const entered = new Set<string>();
    for (;;) {
      const paths = splitNul(await this.#git(["ls-files", "-z", "--others", "--modified", "--exclude-standard"]));
      const nested = paths.filter((path) => path.endsWith("/") && !entered.has(path));
      if (nested.length === 0) {
        const files = paths.filter((path) => !path.endsWith("/"));
        return new Set([...files, ...(isBaseline ? await this.#trackedYetIgnored() : [])]);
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

  /** A few files cannot pass the limit whatever they held, which spares most checkpoints this listing. */
  async #oldSizes(tree: string, count: number): Promise<Map<string, number>> {
    if (count * 2 * MAX_FILE_BYTES <= MAX_CHECKPOINT_BYTES) return new Map();
    const rows = splitNul(await this.#git(["ls-tree", "-r", "-l", "-z", tree]));
    return new Map(rows.map((row) => [row.slice(row.indexOf("\t") + 1), Number(/(\d+)\t/.exec(row)?.[1])]));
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
    for (let at = 0; at < paths.length; at += PACKED.most) {
      const some = paths.slice(at, at + PACKED.most);
      const settings = some.length < PACKED.least ? [] : await this.#packSettings();
      await this.#git([...settings, "update-index", ...flags, "-z", "--stdin"], encodeLossless(`${some.join("\0")}\0`));
    }
  }

  /** Before 2.37, git would write a pack for each file. */
  async #packSettings() {
    const [major = 0, minor = 0] = ((await this.#git(["version"])).match(/\d+/g) ?? []).map(Number);
    return major > 2 || (major === 2 && minor >= 37)
      ? ["-c", "core.bigFileThreshold=1", "-c", "pack.compression=1"]
      : [];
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
