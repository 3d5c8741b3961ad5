import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { git } from "../files.ts";
import { checkApply } from "./applies.ts";
import { checkCommit, checkRefusedCommit } from "./commits.ts";
import { choices, differingPaths, isLarge, isPlainText, snapshot, textOf, write } from "./disk.ts";
import { accept } from "./review-operations.ts";
import { Interrupted, isRefusal } from "./server.ts";
import { checkWholeOrUndone } from "./whole-or-undone.ts";

/* What happens to the base and to the volume, and the ways in which work leaves a session. */

/** Adds a line or a file to the project's own folder, outside Stoa. */
function editBase(sequence) {
  const { project, random, label } = sequence;
  const editable = choices(snapshot(project.folder), (path, file) => isPlainText(path) && !isLarge(file));
  // A moved base is hardest to follow in the files that the session has changed too.
  const changed = differingPaths(sequence.history[0].files, sequence.files);
  const shared = editable.filter((path) => changed.includes(path));
  const existing = random.chance(0.9) && random.pick(shared.length > 0 && random.chance(0.7) ? shared : editable);
  const path = existing || `base-${label}.md`;
  const lines = existing ? readFileSync(join(project.folder, path), "utf8").split("\n").slice(0, -1) : [];
  const at = random.below(lines.length);
  write(project.folder, path, textOf(lines.toSpliced(at, 0, `base ${label}`)));
  sequence.editedInBase.add(path);
  sequence.describe(`line ${at + 1} of ${path}`);
}

/** Gives the commit's id, or nothing if Stoa refused. `justAccepted` are files that must be in it as Changes listed them. */
async function commit(sequence, justAccepted = []) {
  const { session, label } = sequence;
  try {
    const made = await session.mutate("ship.commit", { branch: "shipped", message: `Step ${label}` });
    await checkCommit(sequence, made, justAccepted);
    return made.commit;
  } catch (error) {
    if (error instanceof Interrupted) return commit(sequence, justAccepted);
    if (!isRefusal(error)) throw error;
    sequence.describe(`refused: ${error.message}`);
    await checkRefusedCommit(sequence, error.message);
  }
}

/** Pushes whatever commit Ship offers to push. */
async function push(sequence) {
  const { session, project, label } = sequence;
  const offered = (await session.query("ship.status")).commit?.id;
  if (!offered) return false;
  const branch = `pushed-${label}`;
  await session.mutateRepeating("ship.push", { branch });
  const arrived = git(project.folder, "rev-parse", branch).trim();
  if (arrived !== offered) sequence.fault("commit", `Ship pushed ${arrived} in place of its commit ${offered}.`);
}

export const shipOperations = {
  editInFolder: editBase,

  commitToBase(sequence) {
    editBase(sequence);
    sequence.project.commit();
  },

  forcePush(sequence) {
    editBase(sequence);
    sequence.project.commit("--amend");
  },

  async updateFromBase(sequence) {
    const request = () => sequence.session.mutate("ship.update");
    return !!(await checkWholeOrUndone(sequence, "base.updated", request));
  },

  async loseVolume(sequence) {
    const { session } = sequence;
    await session.mutateRepeating("operations.putToSleep");
    rmSync(session.volume, { recursive: true });
    await session.wake();
    sequence.noteCopy();
    sequence.observe();
  },

  async commit(sequence) {
    const justAccepted = await accept(sequence, sequence.random.weighted({ all: 3, file: 1, hunk: 1 }));
    return !!(await commit(sequence, justAccepted || []));
  },

  push,

  async apply(sequence) {
    const { session, project } = sequence;
    const before = snapshot(project.folder);
    const outcome = await session.mutateRepeating("ship.applyToFolder", { which: "all" });
    const named = [...outcome.refused, ...(outcome.notCarried ?? [])].map(({ path }) => path);
    sequence.describe(`${outcome.applied.length} applied; named: ${named.slice(0, 8).join(", ") || "nothing"}`);
    sequence.observe();
    checkApply(sequence, before, named);
  },
};
