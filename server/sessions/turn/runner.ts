import { setMaxListeners } from "node:events";
import { type Exit, exit } from "../../agent/exit.ts";
import { runTurn } from "../../agent/loop.ts";
import { messageOf, Problem } from "../../problem.ts";
import { INTERRUPTED } from "../../tools/registry.ts";
import { failed } from "../../tools/tool.ts";
import { SandboxDied } from "../../workspace/daemon.ts";
import type { Draft } from "../log/session-log.ts";
import type { OpenSession } from "../open-session.ts";
import type { Parts } from "../parts.ts";
import { deliver } from "../queue.ts";
import type { SessionState } from "../state.ts";
import { Meter } from "./metering.ts";
import { portsFor, TurnFailure } from "./ports.ts";

type StopCause = { reason: "interrupted" | "shutdown"; author: string };

/** Runs a session's turns, one after another, and sees that each ends in the log with a reason. */
export class Runner {
  readonly #session: OpenSession;
  readonly #parts: Parts;
  #running: Promise<void> | undefined;
  #stop = new AbortController();
  #requested = false;
  #isClosed = false;
  #interlude: Promise<unknown> | undefined;

  constructor(session: OpenSession, parts: Parts) {
    this.#session = session;
    this.#parts = parts;
  }

  get isIdle() {
    return !this.#running;
  }

  /** Whether a turn is under way that a new message would have to wait for. */
  get isBusy() {
    return !!this.#running && (!this.#stop.signal.aborted || this.#requested);
  }

  /** Resolves when no turn is running. */
  get settled() {
    return this.#running ?? Promise.resolve();
  }

  /** Works through the queue. After a turn that did not complete, the rest waits for a person. */
  start() {
    if (this.#isClosed) return;
    this.#requested = true;
    this.#running ??= this.#drain();
  }

  /** For work that moves the ground under the agent. It is refused during a turn, and no turn starts until it is over. */
  async between<T>(work: () => Promise<T>): Promise<T> {
    if (this.#running && !this.isBusy) await this.#running;
    if (this.#running) throw new Problem("conflict", "The agent is working. Stop the turn first, or wait for it.");
    if (this.#interlude) throw new Problem("conflict", "A rewind or an update is already under way in this session.");
    const done = work();
    this.#interlude = done.catch(() => {});
    return done.finally(() => {
      this.#interlude = undefined;
    });
  }

  stop(cause: StopCause) {
    this.#requested = false;
    this.#stop.abort(cause);
  }

  /** Ends the turn, and starts none again. A message that is on its way in stays in the queue. */
  close() {
    this.#isClosed = true;
    this.stop({ reason: "shutdown", author: "system" });
    return this.settled;
  }

  /** Ends a turn that a dead process left open. */
  async recover() {
    const { log, checkpoints } = this.#session;
    if (!log.state.inTurn) return;
    checkpoints.isOwed = true;
    if (log.state.step.seq) await checkpoints.beginWriting(log.state.step);
    await this.#end(exit("crashed"), "system");
  }

  async #drain() {
    const { log, row } = this.#session;
    try {
      await this.#interlude;
      while (this.#requested) {
        this.#requested = false;
        this.#stop = new AbortController();
        const { signal } = this.#stop;
        setMaxListeners(100, signal);
        await log.append("system", (state) =>
          state.queue.size > 0 ? [{ type: "turn.started" }, ...deliver(state, "turn")] : [],
        );
        if (!log.state.inTurn) continue;

        const outcome = await this.#run(signal);
        const cause: StopCause | undefined = outcome.reason === "completed" ? undefined : signal.reason;
        await this.#end(cause ? exit(cause.reason) : outcome, cause?.author ?? "system");
        this.#requested ||= outcome.reason === "completed" && !signal.aborted && log.state.queue.size > 0;
      }
    } catch (error) {
      this.#parts.logger.error({ err: error, session: row.id }, "A turn could not be recorded");
      this.#session.abandon();
    } finally {
      this.#running = undefined;
      this.#session.onIdle();
    }
  }

  async #run(signal: AbortSignal): Promise<Exit> {
    const meter = new Meter(this.#session, this.#parts);
    try {
      const turn = runTurn(await portsFor(this.#session, this.#parts, meter, signal));
      for (let next = await turn.next(); ; ) {
        if (next.done) return next.value;
        const drafts = next.value.map((event) =>
          event.type === "notice.added" ? { ...event, author: "system" } : event,
        );
        // A failure to store goes back into the loop, which waits for the calls it has started before it gives up.
        next = await this.#session.log.append("agent", drafts).then(
          () => turn.next(),
          (error) => turn.throw(error),
        );
      }
    } catch (error) {
      if (signal.aborted) return exit("interrupted");
      if (error instanceof TurnFailure) return exit(error.reason, error.message);
      if (error instanceof SandboxDied) return exit("sandbox_error", error.message);
      this.#parts.logger.error({ err: error, session: this.#session.row.id }, "A turn failed");
      return exit("internal_error", messageOf(error));
    } finally {
      await meter.settled;
    }
  }

  /** Leaves a valid history and a true diff behind, however the turn went. */
  async #end(outcome: Exit, author: string) {
    const { log, row, checkpoints } = this.#session;
    const { diffs, projects } = this.#parts;
    await log.append("system", closeOpenCalls);
    await checkpoints.endTurn(this.#stop.signal);
    const { facts } = log.state;
    const { checkCommand } = (await projects.byId(row.projectId)).sandbox;
    const receipt = facts.receipt(await diffs.withCounts(row.id, facts.changes), checkCommand, new Date());
    await log.append(author, [{ type: "turn.ended", ...outcome, receipt }]);
  }
}

function closeOpenCalls({ history, startedCalls }: SessionState): Draft[] {
  return [...history.openCalls.keys()].map((callId) => ({
    type: "tool.finished",
    callId,
    ms: 0,
    ...failed(startedCalls.has(callId) ? INTERRUPTED : "Not run: the turn ended first."),
  }));
}
