import { Readable } from "node:stream";
import { MAX_FILE_BYTES } from "../../../sandbox/limits.ts";
import type { Content, Result } from "../../../sandbox/protocol.ts";
import type { Calls } from "../../workspace/sandbox.ts";
import type { FileChange, FileVersion } from "../events.ts";
import { describeContent, type Version, type Versions } from "./versions.ts";

/* Versions of files on their way between a sandbox and the log. */

/** One call. It always has room for the largest file, and bounds the memory and the time that the call takes. */
const CALL_BYTES = MAX_FILE_BYTES + 1024;
const CALL_FILES = 1000;

type Stored = Omit<FileVersion, "mode">;

/** Fetches both sides of each change from the sandbox's checkpoint store, and saves them as blobs. */
export async function storeChanges(
  sandbox: Calls,
  changes: Result<"checkpoint.take">["changes"],
  save: (contents: Buffer[]) => Promise<string[]>,
): Promise<FileChange[]> {
  const oids = [...new Set(changes.flatMap(({ before, after }) => [before?.oid ?? [], after?.oid ?? []].flat()))];
  const stored = new Map<string, Stored>();
  while (stored.size < oids.length) {
    const batch = oids.slice(stored.size, stored.size + CALL_FILES);
    const params = { oids: batch, maxBytes: CALL_BYTES };
    const contents = wholeObjects((await sandbox.call("checkpoint.objects", params, params)).bytes, batch);
    if (contents.length === 0) throw new Error("The sandbox's checkpoint store is damaged");
    const hashes = await save(contents);
    contents.forEach((bytes, i) => {
      stored.set(batch[i] as string, describeContent(hashes[i] as string, bytes));
    });
  }
  const version = (side: (typeof changes)[number]["after"]) =>
    side && { ...(stored.get(side.oid) as Stored), mode: side.mode };
  return changes.map((change) => ({ ...change, before: version(change.before), after: version(change.after) }));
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

/** The files of a call, and the stream of their contents. */
export function contentsOf(versions: Versions, files: { path: string; after: Version }[]) {
  async function* contents() {
    for (const { after } of files) if (after?.size) yield await versions.bytes(after);
  }
  return {
    files: files.map(({ path, after }): Content => ({ path, mode: after?.mode ?? null, size: after?.size ?? 0 })),
    input: Readable.from(contents(), { objectMode: false }),
  };
}

/** Makes each file its `after`. One that is given a `before` and is anything else now is refused. */
export async function writeChanges(
  sandbox: Calls,
  versions: Versions,
  changes: { path: string; before?: Version; after: Version }[],
): Promise<Result<"files.replace">["refused"]> {
  // Removals go first, so that a file can take the place of a folder.
  const waiting = changes.toSorted((a, b) => Number(!!b.after) - Number(!!a.after));
  const refused: Result<"files.replace">["refused"] = [];
  while (waiting.length > 0) {
    const batch: typeof changes = [];
    for (let bytes = 0; waiting.length > 0 && bytes < CALL_BYTES && batch.length < CALL_FILES; ) {
      batch.push(waiting.pop() as (typeof changes)[number]);
      bytes += batch.at(-1)?.after?.size ?? 0;
    }
    const { files, input } = contentsOf(versions, batch);
    const expecting = files.map((file, i) => ({
      ...file,
      expected: batch[i]?.before === null ? null : batch[i]?.before?.hash,
    }));
    refused.push(...(await sandbox.call("files.replace", { files: expecting }, { input })).refused);
  }
  return refused;
}
