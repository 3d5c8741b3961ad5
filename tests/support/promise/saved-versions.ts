import { allLines, sha256, snapshot } from "./disk.ts";
import { isRefusal } from "./server.ts";

/* The first invariant: every version that a person saved can be got back, and going back leaves their edits alone. */

/** How often a version that a preview offers is really brought back. */
const SAMPLE = 0.4;
/** A version that no preview offers is looked for in forks from this many points. */
const FORKS_TRIED = 3;

/** For a rewind or a resend to `point` that was not asked to take people's edits. `before` is the moment before it. */
export function checkOwnEditsStay(sequence, point, before) {
  const fault = (text) => sequence.fault("own edits stay", text);
  const had = allLines(before.files);
  const has = allLines(sequence.files);
  const hadAtPoint = allLines(point.files);
  for (const { label, path, lines, time } of sequence.saved) {
    // A line that was saved before the point and was gone by then is rightly gone on returning there.
    const isDue = (line) => had.has(line) && (time >= point.time || hadAtPoint.has(line));
    const lost = lines.find((line) => isDue(line) && !has.has(line));
    if (lost) fault(`"${lost}", which a person saved to ${path} in step ${label}, is gone.`);
  }

  // Moves and deletions leave no line to look for, so the files that only a person has touched since are compared.
  const since = sequence.history.slice(point.time + 1, before.time + 1);
  const changedBy = (isByPerson) => since.flatMap((moment) => (moment.isByPerson === isByPerson ? moment.changed : []));
  const byOthers = changedBy(false);
  for (const path of new Set(changedBy(true))) {
    if (!byOthers.includes(path) && sequence.files.get(path)?.hash !== before.files.get(path)?.hash)
      fault(`Only a person had touched ${path} since that point, and it was changed.`);
  }
}

export async function checkSavedVersions(sequence) {
  const gone = sequence.saved.filter((version) => !isIn(version.session, version));
  const offered = [];
  const notOffered = [];
  for (const version of gone) {
    const seq = await pointThatOffers(version);
    if (seq) offered.push({ version, seq });
    else notOffered.push(version);
  }
  sequence.count("check: saved version still on disk", sequence.saved.length - gone.length);
  sequence.count("check: saved version offered by a preview", offered.length);

  const fault = ({ path, label }, text) =>
    sequence.fault("saved versions", `${path} as saved in step ${label} ${text}.`);
  for (const version of notOffered) {
    const points = pointsAfter(version).slice(0, FORKS_TRIED);
    if ((await returnsByUndo(sequence, version)) || (await returnsByFork(sequence, version, points)))
      sequence.count("check: saved version really brought back");
    else fault(version, "cannot be got back");
  }
  if (offered.length === 0 || !sequence.random.chance(SAMPLE)) return;
  const { version, seq } = sequence.random.pick(offered);
  const triesRewind = sequence.random.chance(0.8);
  if ((triesRewind && (await returnsByRewind(version, seq))) || (await returnsByFork(sequence, version, [seq])))
    sequence.count("check: saved version really brought back");
  else fault(version, `is offered at event ${seq}, and does not come back from there`);
}

function isIn(session, { hash }) {
  return [...snapshot(session.workspace).values()].some((file) => file.hash === hash);
}

/** The events since the save that the interface lets a person go back to. */
function pointsAfter({ session, seq }) {
  const types = ["message.delivered", "assistant.replied", "session.rewound", "changes.rejected", "checkpoint.taken"];
  return session
    .since(seq, ...types)
    .filter(({ type, origin }) => type !== "checkpoint.taken" || origin.kind === "editor")
    .map((event) => event.seq);
}

/** A way back that Stoa declines is no fault while there is another. */
function unlessDeclined(error) {
  if (!isRefusal(error) && error.httpStatus !== 400 && error.httpStatus !== 404) throw error;
}

async function pointThatOffers(version) {
  const { session, hash } = version;
  for (const seq of pointsAfter(version)) {
    const preview = await session.query("travel.preview", { seq, ownEdits: true }).catch(unlessDeclined);
    const isOffered = preview?.files.some(({ after }) => after?.hash === hash);
    if (isOffered && sha256(await session.blob(hash)) === hash) return seq;
  }
}

async function returnsByRewind(version, seq) {
  const input = { seq, files: true, conversation: false, ownEdits: true };
  await version.session.mutateRepeating("travel.rewind", input).catch(unlessDeclined);
  return isIn(version.session, version);
}

async function returnsByUndo(sequence, version) {
  for (const { session, procedure, input } of sequence.undoable.toReversed()) {
    if (session !== version.session) continue;
    await session.mutateRepeating(procedure, input).catch(unlessDeclined);
    if (isIn(session, version)) return true;
  }
  return false;
}

async function returnsByFork(sequence, version, points) {
  for (const seq of points) {
    const fork = await version.session.mutateRepeating("travel.fork", { seq }).catch(unlessDeclined);
    if (fork && isIn(await sequence.open(fork.id), version)) return true;
  }
  return false;
}
