import { startModel } from "./model.ts";
import { startProjects } from "./project.ts";
import { Sequence } from "./sequence.ts";
import { startKillableServer } from "./server.ts";

/** Enough to keep two cores busy while each sequence waits for the disk or for another process. */
const AT_ONCE = 6;
const FAULTS_SHOWN = 4;

/** Starts the server, the model and the git remote that all sequences of a run share. */
export async function startRun(runtime) {
  const model = await startModel();
  const server = await startKillableServer({
    STOA_SANDBOX: runtime,
    STOA_APPROVAL_MODE: "never",
    STOA_MODEL: "scripted",
    OPENAI_BASE_URL: model.url,
  });
  const projects = await startProjects(server);
  const play = (plan) => new Sequence({ server, model, projects }, plan).play();

  return {
    play,

    /** Plays the plans, several at a time, and calls `onPlayed` with each sequence as it ends. */
    async playAll(plans, onPlayed) {
      const waiting = [...plans];
      const work = async () => {
        while (waiting.length > 0) onPlayed(await play(waiting.shift()));
      };
      await Promise.all(Array.from({ length: AT_ONCE }, work));
    },

    /** Leaves out each step without which the first fault's invariant still fails. Gives the shortest sequence found. */
    async shrink(failed) {
      const { invariant } = failed.faults[0];
      let shortest = failed;
      for (const step of failed.plan.steps.toReversed()) {
        const tried = await play({ ...failed.plan, steps: shortest.plan.steps.filter((one) => one !== step) });
        if (tried.faults.some((fault) => fault.invariant === invariant)) shortest = tried;
      }
      return shortest;
    },

    /** Gives the number of kills, and whatever the server or the model complained of. */
    async close() {
      await server.close();
      projects.close();
      model.close();
      return { kills: server.kills, complaints: [...model.rejections, ...server.stderr.split("\n").filter(Boolean)] };
    },
  };
}

/** A failed sequence's steps and faults, with the command that plays it again. */
export function reportOf({ plan: { seed, index }, transcript, faults }) {
  return [
    `Sequence ${index} failed. To replay and shrink it: TEST_SEED=${seed} REPLAY=${index} npm run bench:promise`,
    ...transcript.map((line) => `    ${line}`),
    ...faults.slice(0, FAULTS_SHOWN).map(({ invariant, step, text }) => `  ✗ ${step} (${invariant}) ${text}`),
    ...(faults.length > FAULTS_SHOWN ? [`  and ${faults.length - FAULTS_SHOWN} more`] : []),
  ].join("\n");
}

export function addCounts(totals, counts) {
  for (const [name, count] of Object.entries(counts)) totals[name] = (totals[name] ?? 0) + count;
}
