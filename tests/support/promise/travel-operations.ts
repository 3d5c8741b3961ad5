import { undo } from "./review-operations.ts";
import { checkOwnEditsStay } from "./saved-versions.ts";
import { checkWholeOrUndone } from "./whole-or-undone.ts";

/* Rewinds, resends and forks. */

/** The latest message is what people most often go back to. */
function pickPoint({ random }, points) {
  return (random.chance(0.3) && points.findLast(({ isMessage }) => isMessage)) || random.pick(points);
}

async function goBack(sequence, point, procedure, input) {
  const { session, random, label } = sequence;
  const ownEdits = random.chance(0.25);
  sequence.describe(`to ${point.name}${ownEdits ? ", with people's own edits" : ""}`);
  const before = sequence.now();
  const request = () => session.mutate(procedure, { seq: point.seq, ...input, ...(ownEdits && { ownEdits }) });
  const event = await checkWholeOrUndone(sequence, "session.rewound", request, { discards: ownEdits });
  if (!event) return false;
  if (!ownEdits) checkOwnEditsStay(sequence, point, before);
  sequence.points.push({ ...before, seq: event.seq, name: `before the rewind of step ${label}` });
  return event;
}

export const travelOperations = {
  async rewind(sequence) {
    const { session, points, random } = sequence;
    const point = pickPoint(sequence, points);
    const input = { files: true, conversation: random.chance(0.7) };
    const event = point && (await goBack(sequence, point, "travel.rewind", input));
    if (!event) return false;
    sequence.undoable.push({ session, procedure: "travel.undo", input: { seq: event.seq } });
  },

  undoRewind: (sequence) => undo(sequence, "travel.undo", "session.rewound"),

  /** The agent only answers the new message, so the files afterwards show what the resend itself did. */
  async resend(sequence) {
    const messages = sequence.points.filter(({ isMessage }) => isMessage);
    const point = pickPoint(sequence, messages);
    return !!point && goBack(sequence, point, "travel.resend", { rewindFiles: true, text: sequence.model.task([]) });
  },

  /** The sequence goes on in the fork. */
  async fork(sequence) {
    const point = sequence.random.chance(0.6) ? pickPoint(sequence, sequence.points) : undefined;
    sequence.describe(`from ${point?.name ?? "the end"}`);
    const { id } = await sequence.session.mutate("travel.fork", { seq: point?.seq });
    sequence.session = await sequence.open(id);
    const { to } = sequence.session.since(0, "session.forked").at(-1);
    sequence.points = sequence.points.filter(({ seq }) => seq <= to);
    // To a fork, what its source applied after the point is someone else's edit of the folder.
    for (const { time, paths } of sequence.applies)
      if (point && time > point.time) for (const path of paths) sequence.editedInBase.add(path);
    sequence.observe();
  },
};
