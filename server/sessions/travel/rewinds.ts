import type { Actor } from "../../accounts/access.ts";
import { Problem } from "../../problem.ts";
import { newId } from "../../store/ids.ts";
import type { Take } from "../changes/checkpoints.ts";
import type { SessionRecord } from "../changes/records.ts";
import { acceptedAfter, reacceptance, restore, reversalOf } from "../changes/restore.ts";
import { isSame, type Versions } from "../changes/versions.ts";
import type { Directory } from "../directory.ts";
import type { Drive } from "../drive.ts";
import type { FileChange } from "../events.ts";
import { readEvents } from "../log/read-events.ts";
import type { Draft } from "../log/session-log.ts";
import type { OpenSession } from "../open-session.ts";
import type { Parts } from "../parts.ts";
import { enqueue } from "../queue.ts";
import { NOT_NEW } from "../review/decisions.ts";
import type { Attached } from "../uploads.ts";
import { cutAt } from "./points.ts";

/** `seq` is a message or a step. `resend` is the message to send from there. */
type Rewind = {
  seq: number;
  files: boolean;
  conversation: boolean;
  resend?: { text: string; attachments?: Attached };
};

const PAST_A_MERGE =
  "The base branch has been merged in since then, and rewinding the files would take that out unseen. Fork from there instead.";

/** Going back in a session. It only ever appends, so all that came after stays in the log and can be returned to. */
export class Rewinds {
  readonly #parts: Parts;
  readonly #directory: Directory;
  readonly #drive: Drive;

  constructor(parts: Parts, directory: Directory, drive: Drive) {
    this.#parts = parts;
    this.#directory = directory;
    this.#drive = drive;
  }

  /** What a rewind would do to the files, as far as the last checkpoint knows them. */
  async preview(actor: Actor, id: string, seq: number) {
    const { db, records, diffs } = this.#parts;
    await this.#directory.find(actor, "session.drive", id);
    const to = await cutAt(db, id, seq);
    const record = await records.of(id);
    const { changes, spared } = plan(record, to);
    const obstacle = record.timeline.lastBaseUpdate > to ? PAST_A_MERGE : undefined;
    return { to, files: await diffs.withCounts(id, changes), spared, obstacle };
  }

  rewind(actor: Actor, id: string, { seq, files, conversation, resend }: Rewind) {
    const { db, records, uploads } = this.#parts;
    if (!files && !conversation) throw new Problem("invalid", "Choose the files, the conversation or both.");
    return this.#whileIdle(actor, id, async (session, take) => {
      const to = await cutAt(db, id, seq);
      const attachments = await uploads.copyInto(actor, id, resend?.attachments ?? []);
      if (files) await take({ force: true });
      const record = await records.of(id);
      if (files && record.timeline.lastBaseUpdate > to) throw new Problem("conflict", PAST_A_MERGE);
      const { changes, spared } = plan(record, to);
      const due = files ? changes : [];
      const accepted = await withdrawalFor(due, record, session.versions);
      const { written, refused, withdrawn } = await this.#restore(actor, session, take, due, accepted);
      const kept = conversation ? changes.filter((one) => !written.includes(one)).map(({ path }) => path) : [];
      await session.log.append(actor.id, (state) => [
        { type: "session.rewound", to, conversation, files, changes: written, withdrawn, kept },
        ...acceptanceDrafts(withdrawn),
        ...(resend
          ? enqueue(state, { messageId: newId(), authorName: actor.name, text: resend.text, attachments, steer: true })
          : []),
      ]);
      if (resend) session.runner.start();
      return { refused: files ? [...refused, ...spared] : [] };
    });
  }

  /** Possible until the next turn starts. After that, the rewound steps can still be rewound to. */
  undo(actor: Actor, id: string, seq: number) {
    const { db, records } = this.#parts;
    return this.#whileIdle(actor, id, async (session, take) => {
      if (!session.log.state.undoableRewinds.includes(seq))
        throw new Problem(
          "conflict",
          "This rewind can no longer be undone. Show what it removed, and rewind to there.",
        );
      if (session.log.state.undoableRewinds.at(-1) !== seq)
        throw new Problem("conflict", "Undo the later rewind first.");
      const [rewound] = (await readEvents(db, id, { after: seq - 1, types: ["session.rewound"] }).next()).value ?? [];
      const { conversation, files, changes } = rewound;
      if (changes.length > 0) await take({ force: true });
      const record = await records.of(id);
      const reversal = await reversalOf(changes, (path) => record.timeline.now(path), session.versions);
      const accepted = await reacceptance(rewound.withdrawn, record, session.versions);
      const { written, refused, withdrawn } = await this.#restore(actor, session, take, reversal, accepted);
      await session.log.append(actor.id, [
        {
          type: "session.rewound",
          to: seq - 1,
          conversation,
          files,
          changes: written,
          withdrawn: [],
          kept: [],
          undoes: seq,
        },
        ...acceptanceDrafts(withdrawn),
      ]);
      return { refused };
    });
  }

  #whileIdle<T>(actor: Actor, id: string, work: (session: OpenSession, take: Take) => Promise<T>) {
    return this.#drive(actor, id, (session) =>
      session.runner.between(() => session.checkpoints.exclusively((take) => work(session, take))),
    );
  }

  /** `accepted` is what goes with the changes for the files' accepted versions. */
  async #restore(actor: Actor, session: OpenSession, take: Take, changes: FileChange[], accepted: FileChange[]) {
    if (changes.length === 0) return { written: [], refused: [], withdrawn: [] };
    const { written, refused } = await restore(
      session,
      take,
      { author: actor.id, origin: { kind: "rewind" } },
      changes,
    );
    return { written, refused, withdrawn: accepted.filter(({ path }) => !refused.some((one) => one.path === path)) };
  }
}

async function withdrawalFor(changes: FileChange[], record: SessionRecord, versions: Versions) {
  const accepted: FileChange[] = [];
  for (const change of changes) {
    const [before, after] = [record.review.accepted(change.path), await acceptedAfter(change, record, versions)];
    if (!isSame(before, after)) accepted.push({ path: change.path, before, after });
  }
  return accepted;
}

function acceptanceDrafts(changes: FileChange[]): Draft[] {
  return changes.length > 0 ? [{ type: "changes.accepted", cause: "restore", changes }] : [];
}

/** Only files that are known to be new since `to` are removed. */
function plan({ timeline }: SessionRecord, to: number) {
  const all = timeline.paths
    .map((path) => ({ path, before: timeline.now(path), after: timeline.at(path, to) }))
    .filter(({ before, after }) => !isSame(before, after));
  const isSpared = ({ path, after }: FileChange) => !after && timeline.wasUnrecorded(path, to);
  return {
    changes: all.filter((change) => !isSpared(change)),
    spared: all.filter(isSpared).map(({ path }) => ({ path, reason: NOT_NEW })),
  };
}
