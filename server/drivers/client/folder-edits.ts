import type { BigIntStats } from "node:fs";
import { lstat, readFile, readlink, realpath } from "node:fs/promises";
import { dirname, join } from "node:path";
import { Problem } from "../../problem.ts";
import { workspacePathSchema } from "../../sessions/ide/files.ts";
import type { Backend } from "./backend.ts";
import type { Connection } from "./connection.ts";
import { unignoredIn } from "./unignored.ts";

/** A call's files travel as JSON, within the limit on a request. */
const CALL_BYTES = 2 * 2 ** 20;
const CALL_FILES = 200;
const MAX_FILES = 5000;
const MAX_BYTES = 100 * 2 ** 20;
/** The server's clock says when a session began, and this machine's when a file changed. */
const SKEW_MS = 5 * 60_000;

type Edited = Parameters<Backend["api"]["folder"]["bringIn"]["mutate"]>[0]["files"][number];
/** The stamp of each file that the session is known to have been given. */
type Seen = Map<string, string>;

const stampOf = ({ size, ino, mtimeNs, ctimeNs }: BigIntStats) => `${size} ${ino} ${mtimeNs} ${ctimeNs}`;

/** Carries what a person changes in their folder over to the session's copy of it. */
export class FolderEdits {
  readonly folder: string;
  readonly #connection: Connection;
  #seen: Seen | undefined;

  constructor(connection: Connection, folder: string) {
    this.#connection = connection;
    this.folder = folder;
  }

  /** For a new session, before the folder is copied. Without it, the first `bringIn` goes by the times of files. */
  async markCopied() {
    const files = await unignoredIn(this.folder, this.#connection.home);
    this.#seen = new Map([...files].map(([path, stats]) => [path, stampOf(stats)]));
  }

  /** Gives a sentence for each thing that the person should know. */
  async bringIn(id: string): Promise<string[]> {
    // A folder that has been moved away is not one whose files were all deleted.
    await lstat(this.folder).catch(() =>
      Promise.reject(new Problem("not_found", `There is no folder ${this.folder} any more.`)),
    );
    const files = await unignoredIn(this.folder, this.#connection.home);
    this.#seen ??= await this.#seenByTime(id, files);
    const seen = this.#seen;
    const changed = [...files].filter(([path, stats]) => seen.get(path) !== stampOf(stats));
    const gone: string[] = [];
    // A file that has only come to be ignored is still there.
    for (const path of seen.keys())
      if (!files.has(path) && (await lstat(join(this.folder, path)).catch(() => undefined))?.isDirectory() !== false)
        gone.push(path);

    const fitting = changed.filter(([, { size }]) => size <= CALL_BYTES);
    if (
      gone.length + fitting.length > MAX_FILES ||
      fitting.reduce((sum, [, { size }]) => sum + Number(size), 0) > MAX_BYTES
    )
      throw new Problem(
        "too_large",
        `More than ${MAX_FILES.toLocaleString("en")} files or ${MAX_BYTES / 2 ** 20} MB have changed in ${this.folder}. Start a new session, which copies it afresh.`,
      );

    const notes: string[] = [];
    const leftOut = (path: string, why: string) =>
      notes.push(`Your change to ${path} did not reach the agent: ${why}.`);
    let [batch, bytes] = [[] as Edited[], 0];
    const flush = async () => {
      if (batch.length === 0) return;
      const { refused, overruled } = await this.#connection.backend.api.folder.bringIn.mutate({ id, files: batch });
      for (const { path, reason } of refused) leftOut(path, reason);
      for (const path of overruled)
        notes.push(`You and the agent both changed ${path}. The agent now has your version.`);
      [batch, bytes] = [[], 0];
    };
    const add = async (file: Edited, size: number) => {
      if (!workspacePathSchema.safeParse(file.path).success)
        return void leftOut(file.path, "a workspace cannot have that name");
      if (batch.length >= CALL_FILES || bytes + size > CALL_BYTES) await flush();
      batch.push(file);
      bytes += size;
    };
    for (const path of gone) await add({ path }, 0);
    for (const [path, stats] of changed) {
      const content = stats.size <= CALL_BYTES && (await this.#read(path, stats).catch(() => undefined));
      if (content) await add({ path, content }, Number(stats.size));
      else leftOut(path, content === false ? `it is larger than ${CALL_BYTES / 2 ** 20} MB` : "it could not be read");
    }
    await flush();
    for (const path of gone) seen.delete(path);
    for (const [path, stats] of changed) seen.set(path, stampOf(stats));
    return notes;
  }

  async #read(path: string, stats: BigIntStats): Promise<Edited["content"]> {
    const file = join(this.folder, path);
    // git still lists a tracked file whose folder has become a link, and the agent can make that link lead anywhere.
    if ((await realpath(dirname(file))) !== dirname(file)) return undefined;
    if (stats.isSymbolicLink()) return { base64: (await readlink(file, "buffer")).toString("base64"), mode: "120000" };
    return { base64: await readFile(file, "base64"), mode: Number(stats.mode) & 0o100 ? "100755" : "100644" };
  }

  /** The workspace's files that are older here than the session count as seen. The others are sent, or found to be gone. */
  async #seenByTime(id: string, files: Map<string, BigIntStats>): Promise<Seen> {
    const { api } = this.#connection.backend;
    const since =
      Date.parse((await api.sessions.get.query({ id })).createdAt) - (this.#connection.core ? 2000 : SKEW_MS);
    const { paths, more } = await api.files.paths.query({ id });
    const seen: Seen = new Map(paths.map((path) => [path, ""]));
    // Moving a folder changes the times of none of its files.
    for (const [path, stats] of files)
      if (stats.ctimeMs < since && (more || seen.has(path) || !stats.isFile())) seen.set(path, stampOf(stats));
    return seen;
  }
}
