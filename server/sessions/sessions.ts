import { z } from "zod";
import { type Actor, demand } from "../accounts/access.ts";
import { Problem } from "../problem.ts";
import { newId } from "../store/ids.ts";
import { applyChanges } from "./changes/apply.ts";
import { readNetChanges } from "./changes/net-changes.ts";
import type { Directory } from "./directory.ts";
import type { HostAnswer } from "./events.ts";
import type { Holder } from "./holder.ts";
import type { OpenSession } from "./open-session.ts";
import type { Parts } from "./parts.ts";
import { changeQueued, enqueue, type QueueChange } from "./queue.ts";

export const messageSchema = z
  .string()
  .max(200_000, "A message can be up to 200,000 characters. Put longer text in a file of the project.")
  .refine((text) => text.trim() !== "", "The message is empty.");

export const titleSchema = z
  .string()
  .trim()
  .min(1, "Give the session a title.")
  .max(200, "A title can be up to 200 characters.");

/** `messageId` is chosen by the sender, so that sending again after a lost reply is harmless. */
type NewMessage = { text: string; messageId?: string; steer?: boolean };

/** What a person can do to a session. Every driver goes through here, and each command checks its actor. */
export class Sessions {
  readonly #parts: Parts;
  readonly #holder: Holder;
  readonly #directory: Directory;

  constructor(parts: Parts, holder: Holder, directory: Directory) {
    this.#parts = parts;
    this.#holder = holder;
    this.#directory = directory;
  }

  /** Returns the new session's id. */
  async create(actor: Actor, { projectId, modelId }: { projectId: string; modelId?: string }): Promise<string> {
    const { db, projects, models, runtimes } = this.#parts;
    demand(actor, "project.use", await projects.byId(projectId));
    const { info: model } = await models.get(modelId);
    const runtime = await runtimes.forNewSession();
    demand(actor, "runtime.use", { runtime });
    const row = await db.session.create({ data: { id: newId(), ownerId: actor.id, projectId, runtime } });
    await this.#holder.with(row, ({ log }) =>
      log.append(actor.id, [
        { type: "session.created", projectId, runtime },
        { type: "model.selected", model },
      ]),
    );
    return row.id;
  }

  /** Resolves once the message is on disk. It starts a turn, or waits for the one that is running. */
  send(actor: Actor, id: string, { text, messageId = newId(), steer = false }: NewMessage) {
    return this.#drive(actor, id, async ({ log, runner }) => {
      if (log.state.messageIds.has(messageId)) return;
      // With no turn to wait for it goes first, ahead of any messages that a Stop has left in the queue.
      const goesFirst = !runner.isBusy;
      await log.append(actor.id, (state) => enqueue(state, { messageId, text, steer: steer || goesFirst }));
      if (!runner.isBusy) runner.start();
    });
  }

  changeQueued(actor: Actor, id: string, messageId: string, change: QueueChange) {
    return this.#drive(actor, id, async ({ log, runner }) => {
      await log.append(actor.id, (state) => changeQueued(state, messageId, change));
      if (change.action === "steer" && !runner.isBusy) runner.start();
    });
  }

  stop(actor: Actor, id: string) {
    return this.#drive(actor, id, ({ runner }) => runner.stop({ reason: "interrupted", author: actor.id }));
  }

  /** Resolves when no turn is running. */
  settled(actor: Actor, id: string) {
    return this.#drive(actor, id, ({ runner }) => runner.settled);
  }

  answerQuestion(actor: Actor, id: string, callId: string, answer: string) {
    return this.#drive(actor, id, ({ log }) =>
      log.append(actor.id, (state) => {
        if (state.question !== callId) throw new Problem("conflict", "This question is no longer open.");
        return [{ type: "question.answered", callId, answer }];
      }),
    );
  }

  answerHost(actor: Actor, id: string, host: string, answer: HostAnswer) {
    return this.#drive(actor, id, ({ hosts }) => hosts.answer(actor, host, answer));
  }

  /** Takes effect at the next step. Without `modelId`, the default model. */
  selectModel(actor: Actor, id: string, modelId?: string) {
    return this.#drive(actor, id, async ({ log }) => {
      const { info: model } = await this.#parts.models.get(modelId);
      await log.append(actor.id, (state) => (state.model?.id === model.id ? [] : [{ type: "model.selected", model }]));
    });
  }

  /** Writes the session's changes back to the folder that its project was copied from. */
  apply(actor: Actor, id: string) {
    return this.#drive(actor, id, async ({ log, row }) => {
      const { db, blobs, projects, home } = this.#parts;
      demand(actor, "project.copyFolder");
      const { source } = await projects.byId(row.projectId);
      if (source.kind !== "folder")
        throw new Problem("invalid", "This session did not start from a folder, so there is none to write to.");
      const { files, failure, unrecorded } = await readNetChanges(db, id);
      if (failure)
        throw new Problem("unavailable", `Nothing was applied, because the last checkpoint failed: ${failure}`);
      const outcome = await applyChanges(files, { folder: source.path, home, load: (hash) => blobs.load(id, hash) });
      outcome.refused.push(
        ...unrecorded.map(({ path, reason }) => ({
          path,
          reason: `no checkpoint holds it (${reason.replace("_", " ")})`,
        })),
      );
      await log.append(actor.id, [{ type: "changes.applied", folder: source.path, ...outcome }]);
      return outcome;
    });
  }

  async rename(actor: Actor, id: string, title: string) {
    const row = await this.#directory.find(actor, "session.manage", id);
    await this.#holder.with(row, ({ log }) => log.append(actor.id, [{ type: "session.renamed", title }]));
  }

  /** Archiving stops the turn and the sandbox, and keeps everything. */
  async archive(actor: Actor, id: string, archived: boolean) {
    const row = await this.#directory.find(actor, "session.manage", id);
    await this.#holder.with(row, async ({ log, runner }) => {
      if (archived) runner.stop({ reason: "interrupted", author: actor.id });
      await log.append(actor.id, [{ type: "session.archived", archived }]);
    });
  }

  /** Removes the log, the stored outputs and the workspace, for good. */
  async delete(actor: Actor, id: string) {
    const { db, blobs, runtimes, feed } = this.#parts;
    const row = await this.#directory.find(actor, "session.manage", id);
    const last = async () => {
      await db.session.deleteMany({ where: { id } });
      await runtimes.remove(row.runtime, id);
    };
    await this.#holder.with(row, () => this.#holder.close(id, { last }));
    await blobs.removeUnused();
    feed.listChanged(row);
  }

  async #drive<T>(actor: Actor, id: string, command: (session: OpenSession) => Promise<T> | T): Promise<T> {
    return this.#holder.with(await this.#directory.find(actor, "session.drive", id), command);
  }
}
