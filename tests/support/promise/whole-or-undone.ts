import { differingPaths, GENERATED, isVersion } from "./disk.ts";
import { Interrupted } from "./server.ts";

const countGenerated = (files) => [...files.keys()].filter((path) => path.startsWith(GENERATED)).length;

/**
 * Makes a request that may write many files, and checks that it is whole or undone, and not put down to the agent, even if
 * a kill cuts it off. Gives the event of this `type` that records it, or nothing if it did not happen.
 */
export async function checkWholeOrUndone(sequence, type, request, observation = {}) {
  const { session, files: before, label } = sequence;
  const start = session.lastSeq;
  const countsSeen = sequence.history.map(({ files }) => countGenerated(files));
  try {
    await request();
  } catch (error) {
    if (!(error instanceof Interrupted)) throw error;
    sequence.noteInterruption();
    // Making an empty folder changes no file, and has Stoa take a checkpoint of whatever the kill left.
    await session.mutateRepeating("files.create", { path: `empty-${label}`, isFolder: true }).catch(() => {});
  }
  await sequence.turnEnded(start);
  sequence.observe(observation);
  const after = sequence.files;
  const [event] = session.since(start, type);
  const fault = (text) => sequence.fault("whole or undone", text);

  const changed = differingPaths(before, after);
  if (!event && changed.length > 0)
    fault(`No ${type} was logged, and yet ${changed.length} files changed: ${changed[0]}.`);
  // An update lists the changes of the base, which are not those of the workspace.
  const written = type === "base.updated" ? undefined : event?.changes;
  const missing = written?.find((change) => !isVersion(after.get(change.path), change.after));
  if (missing) fault(`${missing.path} is not what ${type} says that it wrote.`);
  const unlisted = written && changed.find((path) => !written.some((change) => change.path === path));
  if (unlisted) fault(`${unlisted} changed, and ${type} does not say so.`);
  if (!countsSeen.includes(countGenerated(after))) fault(`${countGenerated(after)} of the generated files are left.`);

  // A checkpoint may also bring in what a background job had written before the request.
  const blamed = session
    .since(start, "checkpoint.taken")
    .flatMap(({ author, changes }) => (author === "agent" ? changes : []))
    .find(({ path, after: version }) => !isVersion(before.get(path), version));
  if (blamed) fault(`The change to ${blamed.path} was put down to the agent.`);
  return event;
}
