import { wellFormed } from "../../../sandbox/lossless.ts";
import { Problem } from "../../problem.ts";
import type { Database } from "../../store/database.ts";
import { decodeText } from "../../tools/text/encoding.ts";
import { diffLines } from "../../tools/text/line-diff.ts";
import type { FileChange } from "../events.ts";
import type { Blobs } from "../log/blobs.ts";
import { isSame, readNetChanges } from "./net-changes.ts";

const COUNTS_KEPT = 20_000;

type Counts = { added: number; removed: number };
export type ChangedFile = FileChange & Counts & { renamedFrom?: string };

/** A session's changes as a reviewer reads them, from the log alone. */
export class Diffs {
  readonly #db: Database;
  readonly #blobs: Blobs;
  /** By the pair of hashes, so an entry never goes stale. */
  readonly #counts = new Map<string, Counts>();

  constructor(db: Database, blobs: Blobs) {
    this.#db = db;
    this.#blobs = blobs;
  }

  async list(sessionId: string) {
    const { files: touched, unrecorded: _, ...rest } = await readNetChanges(this.#db, sessionId);
    const changed = touched
      .filter(({ before, after }) => !isSame(before, after))
      .map(({ applied: _, ...change }) => change);
    const files: ChangedFile[] = [];
    for (const change of pairRenames(changed)) files.push({ ...change, ...(await this.#count(sessionId, change)) });
    return { ...rest, files };
  }

  async text(sessionId: string, hash: string): Promise<string> {
    const bytes = await this.#blobs.load(sessionId, hash);
    if (!bytes) throw new Problem("not_found", "This session holds no such content.");
    return wellFormed(decodeText(bytes)?.text ?? bytes.toString());
  }

  async #count(sessionId: string, { before, after }: FileChange): Promise<Counts> {
    if (before?.hash === after?.hash) return { added: 0, removed: 0 };
    if (!before?.lines || !after?.lines) return { added: after?.lines ?? 0, removed: before?.lines ?? 0 };
    const key = before.hash + after.hash;
    const { added, removed } =
      this.#counts.get(key) ??
      diffLines("", await this.text(sessionId, before.hash), await this.text(sessionId, after.hash));
    if (this.#counts.size >= COUNTS_KEPT) this.#counts.clear();
    this.#counts.set(key, { added, removed });
    return { added, removed };
  }
}

/** A file that vanished in one place and appeared unchanged in another was moved. */
function pairRenames(changes: FileChange[]): (FileChange & { renamedFrom?: string })[] {
  const gone = new Map(
    changes.filter(({ before, after }) => before?.size && !after).map((one) => [one.before?.hash, one]),
  );
  const moved = new Set<FileChange>();
  const paired = changes.map((change) => {
    const source = change.before ? undefined : gone.get(change.after?.hash);
    if (!source || moved.has(source)) return change;
    moved.add(source);
    return { ...change, before: source.before, renamedFrom: source.path };
  });
  return paired.filter((change) => !moved.has(change));
}
