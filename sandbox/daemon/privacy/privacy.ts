import { closeSync, constants, openSync, readSync } from "node:fs";
import { stat } from "node:fs/promises";
import { basename, dirname, join, relative, resolve } from "node:path";
import { ALWAYS_IGNORED } from "../../by-products.ts";
import type { Incoming } from "../../channel.ts";
import { isEnvFile } from "../../env-names.ts";
import { MAX_ENV_FILE_BYTES, MAX_ENV_FILES_AT_ONCE } from "../../limits.ts";
import type { Params, Result } from "../../protocol.ts";
import { followLinks, isInside } from "../files.ts";
import { repositoryGit } from "../git/repository.ts";
import type { Layout } from "../layout.ts";
import { FileWatch } from "./file-watch.ts";
import { IgnoreRules } from "./ignore-rules.ts";

/** A program that rewrites a file without pause must not fill the daemon's memory. */
const MAX_UNSENT = 1000;

/** Tells the server what it must keep from people who cannot drive: what .env files hold, and which files git ignores. */
export class Privacy {
  readonly #layout: Layout;
  readonly #watch: FileWatch;
  readonly #rules: IgnoreRules;
  /** Contents of .env files, with one character for each byte. */
  readonly #unsent = new Set<string>();

  constructor(layout: Layout) {
    this.#layout = layout;
    this.#rules = new IgnoreRules(layout.workspace);
    this.#rules.add(layout.workspace, ALWAYS_IGNORED.map((name) => `${name}/`).join("\n"));
    this.#watch = new FileWatch(
      layout.workspace,
      (name) => name === ".gitignore" || isEnvFile(name),
      (path) => this.#note(path),
    );
  }

  async sendEnvFiles({ stream }: Incoming): Promise<Result<"privacy.envFiles">> {
    await this.#watch.catchUp();
    const contents = [...this.#unsent].slice(0, MAX_ENV_FILES_AT_ONCE);
    for (const content of contents) {
      this.#unsent.delete(content);
      stream.write(Buffer.from(content, "latin1"));
    }
    return { sizes: contents.map(({ length }) => length), hasMore: this.#unsent.size > 0 };
  }

  async findIgnored({ paths }: Params["privacy.ignored"]): Promise<Result<"privacy.ignored">> {
    const { workspace } = this.#layout;
    await this.#watch.catchUp();
    this.#rules.add(workspace, readStart(join(workspace, ".git/info/exclude")).toString());
    const matches: string[] = [];
    const ignored: boolean[] = [];
    for (const path of paths) {
      const given = resolve(workspace, path);
      const real = await followLinks(given).catch(() => given);
      const isFolder = !!(await stat(real).catch(() => undefined))?.isDirectory();
      const match = [real, given].find((one) => isInside(workspace, one) && this.#rules.match(one, isFolder));
      matches.push(match ? relative(workspace, match) : "");
      ignored.push(!isFolder && isEnvFile(real));
    }
    const tracked = await this.#trackedAmong(matches.filter(Boolean));
    return { ignored: matches.map((match, at) => !!ignored[at] || (!!match && !tracked.has(match))) };
  }

  /** git does not ignore a file that it tracks. It is started only when a rule has matched, which few steps meet. */
  async #trackedAmong(paths: string[]) {
    if (paths.length === 0) return new Set<string>();
    const args = ["--literal-pathspecs", "ls-files", "-z", "--", ...paths];
    return new Set((await repositoryGit(this.#layout)(args).catch(() => "")).split("\0"));
  }

  #note(path: string) {
    const bytes = readStart(path);
    if (basename(path) === ".gitignore") return this.#rules.add(dirname(path), bytes.toString());
    if (bytes.length > 0) this.#unsent.add(bytes.toString("latin1"));
    const [oldest = ""] = this.#unsent;
    if (this.#unsent.size > MAX_UNSENT) this.#unsent.delete(oldest);
  }
}

const scratch = Buffer.allocUnsafe(MAX_ENV_FILE_BYTES);

/** The result is empty if the file cannot be read, and holds only until the next call. A pipe is not waited for. */
function readStart(path: string) {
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
