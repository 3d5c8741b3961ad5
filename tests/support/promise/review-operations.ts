import { GENERATED, linesIn } from "./disk.ts";
import { checkWholeOrUndone } from "./whole-or-undone.ts";

/* What a person does in the Changes pane. */

/** Chooses all files, one file or one hunk from what Changes shows. `lines` are those that the choice brings in. */
async function select(sequence, extent) {
  const { session, random } = sequence;
  const scope = random.weighted({ session: 3, pending: 1 });
  const listed = (await session.query("review.list", { scope })).files;
  const isEdited = ({ before, after }) => before?.lines && after?.lines && before.size + after.size < 100_000;
  const single = listed.filter(({ path }) => !path.startsWith(GENERATED));
  const candidates = { all: listed, file: single, hunk: single.filter(isEdited) }[extent];
  if (candidates.length === 0) return undefined;
  const chosen = extent === "all" ? candidates : [random.pick(candidates)];
  const files = chosen.map(({ path, key }) => ({ path, key }));
  if (extent !== "hunk") {
    const lines = [];
    for (const { path, after } of chosen.filter((file) => file.after)) {
      const onDisk = sequence.files.get(path);
      lines.push(...(onDisk?.hash === after.hash ? onDisk.lines : linesIn(await session.blob(after.hash))));
    }
    sequence.describe(`${extent === "all" ? `${files.length} files` : files[0].path} in the scope ${scope}`);
    return { input: { scope, files }, lines, chosen };
  }
  const { key, after, hunks } = await session.query("review.file", { scope, path: files[0].path });
  if (hunks.length === 0) return undefined;
  const index = random.below(hunks.length);
  const lines = after.split("\n").slice(hunks[index].newStart, hunks[index].newEnd);
  sequence.describe(`hunk ${index + 1} of ${hunks.length} of ${files[0].path} in the scope ${scope}`);
  return { input: { scope, files: [{ path: files[0].path, key, hunks: [index] }] }, lines, chosen: [] };
}

export async function accept(sequence, extent) {
  const selection = await select(sequence, extent);
  if (!selection) return false;
  for (const line of selection.lines) sequence.acceptedLines.add(line);
  await sequence.session.mutateRepeating("review.accept", selection.input);
  await noteSettledConflicts(sequence);
  return selection.chosen;
}

/** To accept a removal that was flagged as conflicting with an edit of the base is to give up that edit. */
async function noteSettledConflicts({ session, seqBeforeStep, discardedLines }) {
  await session.catchUp();
  const conflicts = session.since(0, "base.updated").at(-1)?.conflicts ?? [];
  for (const { path, before, after } of session
    .since(seqBeforeStep, "changes.accepted")
    .flatMap((one) => one.changes)) {
    if (after || !before || !conflicts.includes(path)) continue;
    for (const line of linesIn(await session.blob(before.hash))) if (line.startsWith("base ")) discardedLines.add(line);
  }
}

async function reject(sequence, extent) {
  const { session, label } = sequence;
  const selection = await select(sequence, extent);
  if (!selection) return false;
  const before = sequence.now();
  const request = () => session.mutate("review.reject", selection.input);
  const event = await checkWholeOrUndone(sequence, "changes.rejected", request, { discards: true });
  if (!event) return false;
  sequence.points.push({ ...before, seq: event.seq, name: `before the rejection of step ${label}` });
  sequence.undoable.push({ session, procedure: "review.undo", input: { seq: event.seq } });
}

/** Takes back the latest action that this procedure can undo. `type` is the event that records the undo. */
export async function undo(sequence, procedure, type) {
  const { session, undoable } = sequence;
  const action = undoable.findLast((one) => one.session === session && one.procedure === procedure);
  if (!action) return false;
  const request = () => session.mutate(procedure, action.input);
  if (!(await checkWholeOrUndone(sequence, type, request))) return false;
  undoable.splice(undoable.indexOf(action), 1);
}

export const reviewOperations = {
  acceptAll: (sequence) => accept(sequence, "all"),
  acceptFile: (sequence) => accept(sequence, "file"),
  acceptHunk: (sequence) => accept(sequence, "hunk"),
  rejectAll: (sequence) => reject(sequence, "all"),
  rejectFile: (sequence) => reject(sequence, "file"),
  rejectHunk: (sequence) => reject(sequence, "hunk"),
  undoRejection: (sequence) => undo(sequence, "review.undo", "changes.restored"),
};
