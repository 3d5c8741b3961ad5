import type { Image, Message, Reply, ToolCall } from "../models/model.ts";
import { textForModel } from "../tools/registry.ts";
import type { ToolResult } from "../tools/tool.ts";

/** Positions are those before it. The cut's `text` takes the place of what goes, ahead of the messages that are `kept`. */
export type Shrinking = {
  stubs: { at: number; text: string }[];
  cut?: { from: number; to: number; kept: number[]; text: string };
};

export type HistoryMark = { list: readonly Message[]; length: number };

/**
 * What the model is sent, built up event by event. Short of a rewind or a provider's refusal it only grows at its end,
 * so each request extends the last; and nothing comes between a reply's calls and their results, which providers would refuse.
 */
export class History {
  #messages: Message[] = [];
  /** Calls that have no result yet, by id. */
  readonly openCalls = new Map<string, ToolCall>();
  /** What people have asked in the running turn. */
  readonly requests = new Set<Message>();
  #held: Message[] = [];

  get messages(): readonly Message[] {
    return this.#messages;
  }

  /** Costs nothing: a list is never changed but at its end. */
  mark(): HistoryMark {
    return { list: this.#messages, length: this.#messages.length };
  }

  /** For a mark that was made while no call was open. */
  returnTo({ list, length }: HistoryMark) {
    this.#messages = list.slice(0, length);
  }

  addUserMessage(text: string, images: Image[] = []) {
    const message: Message = { role: "user", text, ...(images.length > 0 && { images }) };
    (this.openCalls.size > 0 ? this.#held : this.#messages).push(message);
    return message;
  }

  shrink({ stubs, cut }: Shrinking) {
    const list = [...this.#messages];
    for (const { at, text } of stubs) list[at] = { ...(list[at] as Message), text };
    const kept = cut?.kept.map((at) => list[at] as Message) ?? [];
    if (cut) list.splice(cut.from, cut.to - cut.from, { role: "user", text: `<notice>${cut.text}</notice>` }, ...kept);
    this.#messages = list;
  }

  /** Takes out of all messages so far what a provider will not take back. The log keeps it. */
  drop(part: "reasoning" | "images") {
    this.#messages = this.#messages.map((message): Message => {
      if (part === "reasoning")
        return message.role === "assistant" && message.opaque ? { ...message, opaque: undefined } : message;
      const isShown = message.role === "user" && message.images;
      return isShown
        ? { role: "user", text: `${message.text}\n(The provider could not take the images, so they are not shown.)` }
        : message;
    });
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
    this.#messages.push({
      role: "tool",
      wireId: call.wireId,
      text: textForModel(result),
      ...(!result.ok && { isError: true }),
    });
    if (this.openCalls.size > 0) return;
    this.#messages.push(...this.#held);
    this.#held = [];
  }
}
