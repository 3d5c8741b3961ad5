import type { Database } from "../../store/database.ts";
import type { FileChange, FileVersion, LeftOut } from "../events.ts";
import { readEvents } from "../log/read-events.ts";

export type NetChange = FileChange & {
  /** What the project's folder is expected to hold: `before`, until a change has been applied to it. */
  applied: FileVersion | null;
};

export type NetChanges = LeftOut & {
  /** Every file that was ever touched, even if it is now as it began. */
  files: NetChange[];
  /** What is left out now and was not at the start. */
  unrecorded: LeftOut["leftOut"];
  /** Why the latest checkpoint failed, if it did. */
  failure?: string;
};

export function isSame(a: FileVersion | null, b: FileVersion | null) {
  return a?.hash === b?.hash && a?.mode === b?.mode;
}

/** Folds a session's checkpoints into the difference between its first workspace and its latest. */
export async function readNetChanges(db: Database, sessionId: string): Promise<NetChanges> {
  const files = new Map<string, NetChange>();
  let latest: Omit<NetChanges, "files" | "unrecorded"> = { leftOut: [], leftOutCount: 0 };
  let leftOutAtStart: Set<string> | undefined;
  const types = ["workspace.created", "checkpoint.taken", "checkpoint.failed", "changes.applied"] as const;
  for await (const events of readEvents(db, sessionId, { types: [...types] })) {
    for (const event of events) {
      if (event.type === "checkpoint.failed") latest.failure = event.message;
      else if (event.type === "changes.applied") {
        for (const file of event.applied.flatMap((path) => files.get(path) ?? [])) file.applied = file.after;
      } else {
        latest = { leftOut: event.leftOut, leftOutCount: event.leftOutCount };
        leftOutAtStart ??= new Set(event.leftOut.map(({ path }) => path));
        for (const change of event.type === "checkpoint.taken" ? event.changes : []) {
          files.set(change.path, {
            ...(files.get(change.path) ?? { ...change, applied: change.before }),
            after: change.after,
          });
        }
      }
    }
  }
  const unrecorded = latest.leftOut.filter(({ path }) => !leftOutAtStart?.has(path));
  return { ...latest, unrecorded, files: [...files.values()].sort((a, b) => (a.path < b.path ? -1 : 1)) };
}
