import type { FileChange, LeftOut, Origin, SessionEvent } from "../events.ts";
import { isSame, type Version } from "./versions.ts";

/** One change to one file. */
export type Revision = {
  seq: number;
  /** Where it belongs in the conversation. A step's checkpoint is logged while the next step is under way. */
  position: number;
  author: string;
  origin: Origin;
  version: Version;
  wasThere?: boolean;
};

/** Every version that a session's files have had, folded from its checkpoints. */
export class Timeline {
  /** `first` is what the file was when the session began. */
  readonly files = new Map<string, { first: Version; revisions: Revision[] }>();
  readonly turns: { start: number; end?: number }[] = [];
  /** What the project's folder is expected to hold, for the files that have been applied to it or brought in from it. */
  readonly applied = new Map<string, Version>();
  /** For a copied folder: how it differed from its repository's base branch, once someone has asked. */
  measured: { branch: string; changes: Map<string, FileChange> } | undefined;
  lastBaseUpdate = 0;
  leftOut: LeftOut = { leftOut: [], leftOutCount: 0 };
  /** Why the latest checkpoint failed, if it did. */
  failure: string | undefined;
  readonly #privatePaths = new Set<string>();
  readonly #privateHashes = new Set<string>();
  readonly #base = new Map<string, Version>();
  #leftOutAtStart: Set<string> | undefined;

  /** Every file that was ever touched, even if it is now as it began. */
  get paths(): string[] {
    return [...this.files.keys()].sort();
  }

  /** What is left out now and was not at the start. */
  get unrecorded() {
    return this.leftOut.leftOut.filter(({ path }) => !this.#leftOutAtStart?.has(path));
  }

  at(path: string, position: number): Version {
    const file = this.files.get(path);
    if (!file) return this.measured?.changes.get(path)?.after ?? null;
    const revision = file.revisions.findLast((one) => one.position <= position);
    return revision ? revision.version : file.first;
  }

  now(path: string): Version {
    return this.at(path, Number.POSITIVE_INFINITY);
  }

  /** What the session's work is laid over: the file as it began, or as the base branch had it when last merged. */
  base(path: string): Version {
    return this.#base.has(path) ? (this.#base.get(path) as Version) : this.at(path, 0);
  }

  /** What the project's folder was last known to hold. */
  inFolder(path: string): Version {
    return this.applied.has(path) ? (this.applied.get(path) ?? null) : this.at(path, 0);
  }

  /** The first of the file's revisions that had this version, from 0; -1 for one that none had. */
  firstSeen(path: string, version: Version): number {
    return this.files.get(path)?.revisions.findIndex((one) => isSame(one.version, version)) ?? -1;
  }

  /** Whether a file that checkpoints did not have at that position was on disk all the same. */
  wasUnrecorded(path: string, position: number) {
    return !!this.files.get(path)?.revisions.find((one) => one.position > position)?.wasThere;
  }

  /** Whether git ignored the file at any time. Its content is then only for those who can drive. */
  isPrivate(path: string) {
    return this.#privatePaths.has(path);
  }

  /** Whether such a file has had this content. */
  isPrivateContent(hash: string) {
    return this.#privateHashes.has(hash);
  }

  apply(event: SessionEvent) {
    switch (event.type) {
      case "turn.started":
        this.turns.push({ start: event.seq });
        break;
      case "turn.ended":
        Object.assign(this.turns.at(-1) ?? {}, { end: event.seq });
        break;
      case "checkpoint.failed":
        this.failure = event.message;
        break;
      case "folder.synced":
      case "changes.applied":
        for (const { path, version } of event.versions) this.applied.set(path, version);
        break;
      case "base.measured":
        this.measured = { branch: event.branch, changes: new Map(event.changes.map((one) => [one.path, one])) };
        break;
      case "base.updated":
        this.lastBaseUpdate = event.seq;
        for (const { path, after } of event.changes) this.#base.set(path, after);
        break;
      case "workspace.created":
      case "checkpoint.taken":
        this.failure = undefined;
        this.leftOut = { leftOut: event.leftOut, leftOutCount: event.leftOutCount };
        this.#leftOutAtStart ??= new Set(event.leftOut.map(({ path }) => path));
        if (event.type === "workspace.created") break;
        for (const { path, before, after: version, wasThere, wasIgnored, isIgnored } of event.changes) {
          const { seq, author, origin } = event;
          const file = this.files.get(path) ?? { first: before, revisions: [] };
          const position = origin.kind === "step" ? origin.seq : seq;
          file.revisions.push({ seq, position, author, origin, version, wasThere });
          this.files.set(path, file);
          const becomesPrivate = (wasIgnored || isIgnored) && !this.#privatePaths.has(path);
          if (becomesPrivate) this.#privatePaths.add(path);
          if (!this.#privatePaths.has(path)) continue;
          const held = becomesPrivate ? [file.first, ...file.revisions.map((one) => one.version)] : [version];
          for (const one of held) if (one?.size) this.#privateHashes.add(one.hash);
        }
    }
  }
}
