import type { ChatCompletionMessageParam } from "openai/resources/chat/completions";
import { wellFormed } from "../../sandbox/lossless.ts";
import { isJson } from "./chat-stream.ts";
import type { Message } from "./model.ts";

/** Turns history into Chat Completions messages. A stored message never changes, so each is converted once. */
export class ChatMessages {
  readonly #model: string;
  readonly #converted = new WeakMap<Message, ChatCompletionMessageParam>();

  /** `model` is the name under which this model's opaque parts are stored. */
  constructor(model: string) {
    this.#model = model;
  }

  from(system: string, history: readonly Message[]): ChatCompletionMessageParam[] {
    const messages = history.map((message) => {
      const converted = this.#converted.get(message) ?? this.#convert(message);
      this.#converted.set(message, converted);
      return converted;
    });
    return [{ role: "system", content: system }, ...messages];
  }

  #convert(message: Message): ChatCompletionMessageParam {
    const content = wellFormed(message.text);
    if (message.role === "user") return { role: "user", content };
    if (message.role === "tool") return { role: "tool", tool_call_id: message.wireId, content };
    const opaque = message.opaque?.model === this.#model ? message.opaque : undefined;
    // Servers parse past calls again, and refuse the whole request over one that a model once got wrong.
    const calls = message.calls.map((call) => ({
      id: call.wireId,
      type: "function" as const,
      function: {
        name: call.name.replace(/[^\w-]/g, "_").slice(0, 64) || "unnamed",
        arguments: call.arguments.trimStart().startsWith("{") && isJson(call.arguments) ? call.arguments : "{}",
      },
      ...opaque?.calls[call.id],
    }));
    return { role: "assistant", content, ...(calls.length > 0 && { tool_calls: calls }), ...opaque?.message };
  }
}
