import type { ChatCompletionMessageParam } from "openai/resources/chat/completions";
import { wellFormed } from "../../sandbox/lossless.ts";
import { isJson } from "./chat-stream.ts";
import type { Message, Request } from "./model.ts";

/**
 * Turns history into Chat Completions messages. A stored message never changes, so each is converted and serialised
 * once, which keeps a step's cost from growing with the session.
 */
export class ChatMessages {
  readonly #model: string;
  readonly #converted = new WeakMap<Message, string>();

  /** `model` is the name under which this model's opaque parts are stored. */
  constructor(model: string) {
    this.#model = model;
  }

  /** The request's `messages`, as JSON. */
  json({ system, messages: history, images }: Request): string {
    const messages = history.map((message) => {
      let json = this.#converted.get(message);
      if (!json) {
        json = JSON.stringify(this.#convert(message, images));
        this.#converted.set(message, json);
      }
      return json;
    });
    return `[${JSON.stringify({ role: "system", content: wellFormed(system) })},${messages.join()}]`;
  }

  #convert(message: Message, images: Request["images"]): ChatCompletionMessageParam {
    const content = wellFormed(message.text);
    if (message.role === "user") {
      const shown = (message.images ?? []).map(({ hash, mediaType }) => ({
        type: "image_url" as const,
        image_url: { url: `data:${mediaType};base64,${images?.get(hash)?.toString("base64")}` },
      }));
      return { role: "user", content: shown.length > 0 ? [{ type: "text", text: content }, ...shown] : content };
    }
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
