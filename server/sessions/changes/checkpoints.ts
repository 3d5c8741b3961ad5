import { MAX_FILE_BYTES } from "../../../sandbox/limits.ts";
import type { Result } from "../../../sandbox/protocol.ts";
import { messageOf } from "../../problem.ts";
import { decodeText } from "../../tools/text/encoding.ts";
import { countLines } from "../../tools/text/line-diff.ts";
import type { Calls } from "../../workspace/sandbox.ts";
import type { FileVersion } from "../events.ts";
import type { Blobs } from "../log/blobs.ts";
import type { SessionLog } from "../log/session-log.ts";

/** One fetch. It always has room for the largest file, and bounds the memory and the time that storing it takes. */
const FETCH_BYTES = MAX_FILE_BYTES + 1024;
const FETCH_COUNT = 1000;

const MAX_ROUNDS = 10;

type Stored = Omit<FileVersion, "mode">;

/**
 * Measures what changed in the workspace and puts it in the log, with both sides of each file. Any diff can then be
 * drawn, applied or restored without the sandbox.
 */
export class Checkpoints {
  /** The sandbox ended without a last checkpoint, so it has to be woken for one. */
  isOwed = false;
  readonly #id: string;
  readonly #log: SessionLog;
  readonly #blobs: Blobs;
  readonly #sandbox: Calls;
  #hasBacklog = false;
  #last: Promise<void> = Promise.resolve();

  constructor(id: string, log: SessionLog, blobs: Blobs, sandbox: Calls) {
    this.#id = id;
    this.#log = log;
    this.#blobs = blobs;
    this.#sandbox = sandbox;
  }

  /** Resolves when no checkpoint is under way. */
  get settled() {
    return this.#last;
  }

  /** Never rejects: a failure is logged as one. Without `force` it is skipped if the sandbox saw no file touched. */
  take({ force }: { force: boolean }): Promise<void> {
    this.#last = this.#last
      .then(() => this.#take(force))
      .catch((error) =>
        this.#log.append("system", [{ type: "checkpoint.failed", message: messageOf(error).slice(0, 1000) }]),
      )
      .catch(() => {});
    return this.#last;
  }

  /** A turn's last checkpoint. It goes on, within a bound, while files are waiting that did not fit into one. */
  async takeAll(signal?: AbortSignal) {
    for (let round = 0; round < MAX_ROUNDS; round++) {
      await this.take({ force: true });
      if (!this.#hasBacklog || signal?.aborted) return;
    }
  }

  async #take(force: boolean): Promise<void> {
    this.#hasBacklog = false;
    const last = this.#log.state.workspace;
    if (!last) return;
    const { tree, changes, leftOut, leftOutCount } = await this.#sandbox.call("checkpoint.take", {
      from: last.tree,
      force,
    });
    this.isOwed = false;
    if (tree === last.tree && leftOutCount === last.leftOutCount && !this.#log.state.checkpointFailed) return;

    const stored = await this.#store([
      ...new Set(changes.flatMap(({ before, after }) => [before?.oid ?? [], after?.oid ?? []].flat())),
    ]);
    const version = (side: Result<"checkpoint.take">["changes"][number]["after"]) =>
      side && { ...(stored.get(side.oid) as Stored), mode: side.mode };
    const files = changes.map(({ path, before, after }) => ({ path, before: version(before), after: version(after) }));
    await this.#log.append("system", [{ type: "checkpoint.taken", tree, changes: files, leftOut, leftOutCount }]);
    this.#hasBacklog = leftOut.some(({ reason }) => reason === "too_many");
  }

  async #store(oids: string[]): Promise<Map<string, Stored>> {
    const stored = new Map<string, Stored>();
    while (stored.size < oids.length) {
      const batch = oids.slice(stored.size, stored.size + FETCH_COUNT);
      const { bytes: fetched } = await this.#sandbox.call(
        "checkpoint.objects",
        { oids: batch, maxBytes: FETCH_BYTES },
        { maxBytes: FETCH_BYTES },
      );
      const contents = wholeObjects(fetched, batch);
      if (contents.length === 0) throw new Error("The sandbox's checkpoint store is damaged");
      const hashes = await this.#blobs.save(this.#id, contents);
      contents.forEach((bytes, i) => {
        const text = decodeText(bytes)?.text;
        stored.set(batch[i] as string, {
          hash: hashes[i] as string,
          size: bytes.length,
          lines: text === undefined ? undefined : countLines(text),
        });
      });
    }
    return stored;
  }
}

/** `git cat-file --batch` prints, for each object, `OID blob SIZE`, a newline, the content and a newline. */
function wholeObjects(bytes: Buffer, oids: string[]): Buffer[] {
  const contents: Buffer[] = [];
  let at = 0;
  for (const oid of oids) {
    const start = bytes.indexOf(10, at) + 1;
    const [, found, size] = /^(\w+) blob (\d+)\n$/.exec(bytes.toString("latin1", at, Math.min(start, at + 100))) ?? [];
    at = start + Number(size) + 1;
    if (found !== oid || at > bytes.length) break;
    contents.push(bytes.subarray(start, at - 1));
  }
  return contents;
}
