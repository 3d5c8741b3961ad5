import type { Message, Reply, ToolCall } from "../models/model.ts";
import { textForModel } from "../tools/registry.ts";
import type { ToolResult } from "../tools/tool.ts";

/**
 * What the model is sent, built up event by event. It only ever grows at its end, so each request extends the last;
 * and nothing comes between a reply's calls and their results, which providers would refuse.
 */
export class History {
  readonly #messages: Message[] = [];
  /** Calls that have no result yet, by id. */
  readonly openCalls = new Map<string, ToolCall>();
  #held: Message[] = [];

  get messages(): readonly Message[] {
    return this.#messages;
  }

  addUserMessage(text: string) {
    (this.openCalls.size > 0 ? this.#held : this.#messages).push({ role: "user", text });
  }

  addNotice(text: string) {
    this.addUserMessage(`<notice>${text}</notice>`);
  }

  addReply({ text, calls, opaque }: Reply) {
    if (text.trim() || calls.length > 0) this.#messages.push({ role: "assistant", text, calls, opaque });
    for (const call of calls) this.openCalls.set(call.id, call);
  }

  addResult(callId: string, result: ToolResult) {
    const call = this.openCalls.get(callId);
    if (!call) return;
    this.openCalls.delete(callId);
    this.#messages.push({ role: "tool", wireId: call.wireId, text: textForModel(result) });
    if (this.openCalls.size > 0) return;
    this.#messages.push(...this.#held);
    this.#held = [];
  }
}
