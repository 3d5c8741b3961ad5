import { setTimeout as sleep } from "node:timers/promises";
import type { Ports } from "../../agent/loop.ts";
import { systemPrompt } from "../../context/system-prompt.ts";
import type { ToolCall } from "../../models/model.ts";
import { messageOf, Problem } from "../../problem.ts";
import { DEFAULT_TOOLSETS } from "../../tools/built-in.ts";
import type { ToolContext } from "../../tools/tool.ts";
import type { Calls } from "../../workspace/sandbox.ts";
import type { OpenSession } from "../open-session.ts";
import type { Parts } from "../parts.ts";
import { deliver } from "../queue.ts";

/** A failure that ends a turn with a reason of its own. */
export class TurnFailure extends Error {
  readonly reason: "model_error" | "sandbox_error";
  constructor(reason: TurnFailure["reason"], cause: unknown) {
    super(messageOf(cause), { cause });
    this.reason = reason;
  }
}

/** Joins the loop to one session's log, model, tools and sandbox, for one turn. */
export async function portsFor(session: OpenSession, parts: Parts, signal: AbortSignal): Promise<Ports> {
  const { log, checkpoints } = session;
  const { state } = log;
  const loadModel = () =>
    parts.models.get(state.model?.id).catch((error) => {
      throw error instanceof Problem ? new TurnFailure("model_error", error) : error;
    });
  const wake = () =>
    session.sandbox.wake(signal).catch((error) => {
      throw new TurnFailure("sandbox_error", error);
    });
  const sandbox: Calls = { call: async (method, params, options) => (await wake()).call(method, params, options) };

  let model = await loadModel();
  // The connection may have been edited, or the environment may name another model than last time.
  if (JSON.stringify(model.info) !== JSON.stringify(state.model))
    await log.append("system", [{ type: "model.selected", model: model.info }]);
  const prefix = state.prefix ?? (await freezePrefix(session, sandbox, parts));
  // A sleeping sandbox wakes while the model thinks. If it cannot, the first call that needs it says so.
  wake().catch(() => {});
  let mayHaveWritten = false;

  return {
    signal,
    budget: parts.stepBudget,
    async beginStep() {
      // Not awaited: the checkpoint runs during the model's reply.
      if (mayHaveWritten && !session.sandbox.isAsleep) void checkpoints.take({ force: false });
      mayHaveWritten = false;
      await log.append("system", () => deliver(state, "step"));
      if (state.model?.id !== model.info.id) model = await loadModel();
    },
    reply: ({ textOnly }) =>
      model.reply(
        { ...prefix, messages: state.history.messages, textOnly },
        { signal, onDelta: ({ kind, text }) => session.show({ key: kind, text, replace: kind === "calling" }) },
      ),
    isReadOnly: (call) => parts.tools.isReadOnly(call),
    async runTool(call) {
      if (!parts.tools.isReadOnly(call)) {
        await checkpoints.settled;
        mayHaveWritten = true;
      }
      return parts.tools.run(call, prefix.tools, { sandbox, signal, ...servicesFor(call, session, parts, signal) });
    },
    wait: (ms) => sleep(ms, undefined, { signal }).catch(() => {}),
  };
}

function servicesFor(
  call: ToolCall,
  session: OpenSession,
  { blobs }: Parts,
  signal: AbortSignal,
): Omit<ToolContext, "sandbox" | "signal"> {
  const { log, row } = session;
  return {
    onOutput: (text) => session.show({ key: `output:${call.id}`, text }),
    todos: () => log.state.todos,
    async ask(question, choices) {
      await log.append("agent", [{ type: "question.asked", callId: call.id, question, choices }]);
      await log.until((state) => state.question !== call.id, signal);
      signal.throwIfAborted();
      return log.state.lastAnswer;
    },
    outputs: {
      save: async (text) => (await blobs.save(row.id, [Buffer.from(text)]))[0] as string,
      load: async (hash) => (await blobs.load(row.id, hash))?.toString(),
    },
  };
}

async function freezePrefix(session: OpenSession, sandbox: Calls, { tools, projects }: Parts) {
  const described = await sandbox.call("workspace.describe", {});
  const system = systemPrompt({
    ...described,
    workspace: session.sandbox.workspace,
    isolated: session.row.runtime !== "host",
    network: (await projects.byId(session.row.projectId)).network.mode,
    date: new Date().toISOString().slice(0, 10),
  });
  const prefix = { system, tools: tools.specs({ toolsets: DEFAULT_TOOLSETS, programs: described.programs }) };
  await session.log.append("system", [{ type: "prefix.frozen", ...prefix }]);
  return prefix;
}
