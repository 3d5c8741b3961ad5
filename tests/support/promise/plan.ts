import { randomFor } from "./random.ts";

const WEIGHTS = {
  agentCommand: 8,
  agentPatch: 4,
  agentWrite: 5,
  agentRemove: 3,
  agentChmod: 1,
  agentMove: 8,
  agentLargeFile: 0.15,
  agentManyFiles: 0.4,
  gitignore: 4,
  gitStash: 4,
  gitCommit: 2,
  gitCheckout: 4,
  backgroundJob: 3,
  subagent: 2.5,
  save: 14,
  upload: 3,
  uploadLarge: 0.15,
  move: 3,
  delete: 3,
  acceptAll: 2,
  acceptFile: 2,
  acceptHunk: 3,
  rejectAll: 2,
  rejectFile: 3,
  rejectHunk: 3,
  rewind: 9,
  resend: 4,
  fork: 2,
  loseVolume: 2,
  commitToBase: 2,
};
const WEIGHTS_BY_KIND = {
  folder: { ...WEIGHTS, editInFolder: 3, apply: 2, commit: 1.5 },
  git: { ...WEIGHTS, commitToBase: 4, forcePush: 4, commit: 4 },
};
const OPENINGS = { agentCommand: 3, agentPatch: 1, agentWrite: 2, agentMove: 2, gitStash: 1, save: 2 };

/** What makes most sense straight after an operation. More often than not, one of these comes next. */
const FOLLOWERS = {
  gitStash: ["gitStashPop", "agentCommand", "save"],
  rejectAll: ["undoRejection"],
  rejectFile: ["undoRejection"],
  rejectHunk: ["undoRejection"],
  rewind: ["undoRewind", "undoRewind", "rewind"],
  editInFolder: ["loseVolume", "agentCommand"],
  commitToBase: ["updateFromBase", "updateFromBase", "loseVolume"],
  forcePush: ["updateFromBase", "loseVolume"],
  commit: ["push", "loseVolume", "commitToBase"],
  updateFromBase: ["rewind", "rejectFile", "commit"],
  loseVolume: ["push", "rewind", "save"],
};
const ONLY_WITH_A_REMOTE = ["updateFromBase", "push"];

/** A kill costs a restart and hits every sequence that is under way, so few sequences ask for one. */
const KILL_CHANCE = 0.03;

/**
 * The project and the operations of one sequence. Each step makes its further choices when it is played, from its own
 * `number`, so steps can be left out without changing the rest more than need be.
 */
export function planFor(seed, index) {
  const random = randomFor(seed, index);
  const kind = random.pick(["folder", "git"]);
  const length = 5 + random.below(6);
  const steps = [{ name: random.weighted(OPENINGS) }];
  // Even the shortest run is to have a kill in the middle of an operation on many files.
  if (index === 1) steps.push({ name: "agentManyFiles" }, { name: "rejectAll", isKilled: true });
  while (steps.length < length) {
    const previous = steps.at(-1).name;
    const followers = FOLLOWERS[previous]?.filter((name) => kind === "git" || !ONLY_WITH_A_REMOTE.includes(name));
    if (previous === "agentManyFiles")
      steps.push({ name: random.pick(["rejectAll", "rewind", "resend"]), isKilled: random.chance(0.6) });
    else if (followers && random.chance(0.6)) steps.push({ name: random.pick(followers) });
    else steps.push({ name: random.weighted(WEIGHTS_BY_KIND[kind]) });
  }
  steps.push(...(kind === "git" ? [{ name: "commit" }, { name: "push" }] : [{ name: "apply" }]));
  if (random.chance(KILL_CHANCE)) random.pick(steps).isKilled = true;
  return {
    seed,
    index,
    kind,
    hasLargeFile: random.chance(0.015),
    steps: steps.map((step, i) => ({ ...step, number: i + 1 })),
  };
}
