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
import { attachContext } from "./attach.ts";
import type { Meter } from "./metering.ts";

/** A failure that ends a turn with a reason of its own. */
export class TurnFailure extends Error {
  readonly reason: "model_error" | "sandbox_error" | "spend_cap";
  constructor(reason: TurnFailure["reason"], cause: unknown) {
    super(messageOf(cause), { cause });
    this.reason = reason;
  }
}

/** Joins the loop to one session's log, model, tools and sandbox, for one turn. */
export async function portsFor(session: OpenSession, parts: Parts, meter: Meter, signal: AbortSignal): Promise<Ports> {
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
  // A turn that may take no step should start no sandbox.
  const capped = await meter.stopReason(model.info);
  if (capped) throw new TurnFailure("spend_cap", capped.detail);
  const prefix = state.prefix ?? (await freezePrefix(session, sandbox, parts));
  // A fork's first request must come after the notice that says where its workspace is.
  if (state.forkedFrom && state.workspace) await wake();
  // A sleeping sandbox wakes while the model thinks. If it cannot, the first call that needs it says so.
  wake().catch(() => {});
  const images = new Map<string, Buffer>();

  return {
    signal,
    budget: parts.stepBudget,
    async beginStep() {
      // The checkpoint runs during the model's reply.
      checkpoints.endStep();
      await log.append("system", () => deliver(state, "step"));
      if (state.unattached.length > 0) await attachContext(session, sandbox, parts);
      for (const message of state.hasImages ? state.history.messages : []) {
        for (const image of (message.role === "user" && message.images) || [])
          if (!images.has(image.hash)) images.set(image.hash, await session.versions.bytes(image));
      }
      if (state.model?.id !== model.info.id) model = await loadModel();
      return meter.stopReason(model.info);
    },
    async reply({ textOnly }) {
      const outcome = await model.reply(
        { ...prefix, messages: state.history.messages, images, textOnly },
        { signal, onDelta: ({ kind, text }) => session.show({ key: kind, text, replace: kind === "calling" }) },
      );
      return outcome.ok ? { ok: true, reply: meter.count(model.info, outcome.reply) } : outcome;
    },
    isReadOnly: (call) => parts.tools.isReadOnly(call),
    async runTool(call) {
      if (!parts.tools.isReadOnly(call)) {
        // The set-up script, if it has yet to run, is not this step's doing.
        await wake();
        await checkpoints.beginWriting(state.step);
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
    mask: session.mask,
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
  const project = await projects.byId(session.row.projectId);
  const system = systemPrompt({
    ...described,
    workspace: session.sandbox.workspace,
    isolated: session.row.runtime !== "host",
    network: project.network.mode,
    checkCommand: project.sandbox.checkCommand,
    variables: project.sandbox.variables.map(({ name }) => name),
    date: new Date().toISOString().slice(0, 10),
  });
  const prefix = { system, tools: tools.specs({ toolsets: DEFAULT_TOOLSETS, programs: described.programs }) };
  await session.log.append("system", [{ type: "prefix.frozen", ...prefix }]);
  return prefix;
}
