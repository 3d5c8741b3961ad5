import type { Failure, Outcome, Reply, ToolCall } from "../models/model.ts";
import type { ToolResult } from "../tools/tool.ts";
import { planBatches } from "./batching.ts";
import { summingUpRequest } from "./budget.ts";
import { type Exit, exit } from "./exit.ts";
import { recover } from "./recovery.ts";

export type AgentEvent =
  | ({ type: "assistant.replied"; step: number; ms: number } & Reply)
  | ({ type: "model.failed"; retryInMs?: number } & Failure)
  | { type: "tool.started"; callId: string }
  | ({ type: "tool.finished"; callId: string; ms: number } & ToolResult)
  /** Something that Stoa, not a person, tells the model. */
  | { type: "notice.added"; about: "budget" | "sandbox" | "network" | "workspace"; text: string };

export type Ports = {
  signal: AbortSignal;
  /** Steps in one turn. A step is one reply and the calls in it. */
  budget: number;
  /** Lets in what has arrived since the last step, such as a steering message. It can end the turn instead. */
  beginStep(): Promise<Exit | undefined>;
  /** Asks the model, with all that has been yielded so far as its history. */
  reply(options: { textOnly: boolean }): Promise<Outcome>;
  isReadOnly(call: ToolCall): boolean;
  runTool(call: ToolCall): Promise<ToolResult>;
  /** Returns early on Stop. */
  wait(ms: number): Promise<void>;
};

/**
 * One turn. Whoever drives it stores each yielded group before asking for the next, so a call is always on record
 * before it runs. Calls that have no result when the turn ends are the driver's to close.
 */
export async function* runTurn(ports: Ports): AsyncGenerator<AgentEvent[], Exit> {
  for (let step = 1; !ports.signal.aborted; step++) {
    const refusal = await ports.beginStep();
    if (refusal) return refusal;
    const isSpent = step > ports.budget;
    if (isSpent) yield [{ type: "notice.added", about: "budget", text: summingUpRequest(ports.budget) }];

    const startedAt = performance.now();
    const reply = yield* askModel(ports, isSpent);
    if ("reason" in reply) return reply;
    const replied: AgentEvent = { type: "assistant.replied", step, ms: since(startedAt), ...reply };
    if (reply.calls.length === 0 || isSpent) {
      yield [replied];
      return exit(isSpent && reply.finish !== "interrupted" ? "budget" : EXIT_BY_FINISH[reply.finish]);
    }

    // The reply is stored together with its first calls, which saves a write on every step.
    let unstored = [replied];
    for (const batch of planBatches(reply.calls, ports.isReadOnly)) {
      yield [...unstored, ...batch.map(({ id }) => ({ type: "tool.started" as const, callId: id }))];
      unstored = [];
      yield* runBatch(ports, batch);
      if (ports.signal.aborted) break;
    }
  }
  return exit("interrupted");
}

const EXIT_BY_FINISH = {
  stop: "completed",
  length: "truncated",
  refusal: "refusal",
  interrupted: "interrupted",
} as const;

async function* askModel(ports: Ports, textOnly: boolean): AsyncGenerator<AgentEvent[], Reply | Exit> {
  for (let attempt = 1; !ports.signal.aborted; attempt++) {
    const outcome = await ports.reply({ textOnly });
    if (outcome.ok) return outcome.reply;
    const recovery = recover(outcome.failure, attempt, Math.random());
    yield [
      { type: "model.failed", ...outcome.failure, retryInMs: recovery.action === "wait" ? recovery.ms : undefined },
    ];
    if (recovery.action === "stop") return exit(recovery.reason, outcome.failure.message);
    await ports.wait(recovery.ms);
  }
  return exit("interrupted");
}

/** The calls run together, and their results are yielded in the order of the calls. */
async function* runBatch(ports: Ports, batch: ToolCall[]): AsyncGenerator<AgentEvent[], void> {
  const startedAt = performance.now();
  const running = batch.map(async (call): Promise<AgentEvent> => {
    const result = await ports.runTool(call);
    return { type: "tool.finished", callId: call.id, ms: since(startedAt), ...result };
  });
  const settled = Promise.allSettled(running);
  try {
    for (const finished of running) yield [await finished];
  } finally {
    await settled;
  }
}

function since(startedAt: number) {
  return Math.round(performance.now() - startedAt);
}
