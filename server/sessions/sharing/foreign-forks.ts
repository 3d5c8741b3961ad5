import { type Actor, may } from "../../accounts/access.ts";
import { Problem } from "../../problem.ts";
import { asProblem } from "../../workspace/call-errors.ts";
import type { Mask } from "../../workspace/mask.ts";
import type { EventBody } from "../events.ts";
import type { Holder } from "../holder.ts";
import type { Blobs } from "../log/blobs.ts";
import { readEvents } from "../log/read-events.ts";
import type { OpenSession } from "../open-session.ts";
import type { Parts, SessionRow } from "../parts.ts";
import { redactEvent } from "./redact-event.ts";

/* Whoever forks a session owns the fork and sees all of it, so what is hidden from them must not be copied. */

/** Gives the fork the source's stored contents, masked. The result does the same to an event, and renames its hashes. */
export async function shareRedacted(blobs: Blobs, from: string, to: string, mask: Mask) {
  const renamed = await blobs.shareAltered(from, to, mask.bytes);
  return (event: EventBody): EventBody =>
    JSON.parse(
      JSON.stringify(redactEvent(event, mask)).replace(/\b[0-9a-f]{64}\b/g, (hash) => renamed.get(hash) ?? hash),
    );
}

/** The source's project if the actor may use it, and otherwise a copy of their own. */
export async function projectForFork(actor: Actor, source: SessionRow, mask: Mask, parts: Parts, holder: Holder) {
  const project = await parts.projects.byId(source.projectId);
  if (may(actor, "project.use", project)) return project.id;

  // The files that the session began with, as its checkpoints have them: none that git ignores, and no history.
  async function* firstCheckpoint({ sandbox, log }: OpenSession) {
    if (!log.state.workspace)
      throw new Problem("conflict", "This session has no workspace yet, so it cannot be forked.");
    const daemon = await parts.slots.exempting(source.id, () => sandbox.wake());
    let tree = "";
    for await (const events of readEvents(parts.db, source.id, { types: ["workspace.created"] }))
      tree = events.at(-1)?.tree ?? tree;
    const { stream, result, cancel } = daemon.open("checkpoint.zip", { tree });
    try {
      yield* stream;
      await result;
    } finally {
      cancel();
    }
  }
  const pack = (session: OpenSession) =>
    parts.projects.createFromArchive(actor, `${project.name}.zip`, firstCheckpoint(session), { alter: mask.bytes });
  const packed = () => holder.with(source, pack).catch((error) => Promise.reject(asProblem(error)));
  return (await parts.projects.copyFor(actor, { ...project, sandbox: mask.deep(project.sandbox) }, packed)).id;
}
