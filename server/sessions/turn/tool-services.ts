import type { ToolCall } from "../../models/model.ts";
import type { ToolContext } from "../../tools/tool.ts";
import type { OpenSession } from "../open-session.ts";
import type { Parts } from "../parts.ts";
import { searchFor } from "../search/agent-search.ts";

/** What a call can ask of its session. `signal` ends a wait for a person. */
export function servicesFor(
  call: ToolCall,
  session: OpenSession,
  parts: Parts,
  signal: AbortSignal,
): Omit<ToolContext, "sandbox" | "signal"> {
  const { log, row } = session;
  return {
    mask: session.mask,
    onOutput: (text) => session.show({ key: `output:${call.id}`, text }),
    todos: () => log.state.todos,
    sessions: searchFor(session, parts, signal),
    async ask(question, choices) {
      // After a restart it has been asked, and perhaps answered, already.
      if (log.state.question?.callId !== call.id)
        await log.append("agent", [{ type: "question.asked", callId: call.id, question, choices }]);
      await log.until((state) => state.question?.answer !== undefined, signal);
      signal.throwIfAborted();
      return log.state.question?.answer as string;
    },
    outputs: {
      save: (text) => session.saveOutput(text),
      load: async (hash) => (await parts.blobs.load(row.id, hash))?.toString(),
    },
  };
}
