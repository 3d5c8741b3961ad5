import type { Message } from "../models/model.ts";

/* Makes room when a provider says that a request is too long. Nothing is lost: the model is told where to read each part. */

/** Results at these positions become stubs. Then the messages from `from` up to `to` go, but for those that are `kept`. */
export type Plan = { pruned: number[]; cut?: { from: number; to: number; kept: number[] } };

/** About what a stub takes. A shorter result is not worth one. */
const STUB_CHARS = 400;

export function sizeOf(message: Message) {
  const calls = message.role === "assistant" ? message.calls.reduce((sum, call) => sum + call.arguments.length, 0) : 0;
  return message.text.length + calls;
}

export function totalSize(messages: readonly Message[]) {
  return messages.reduce((sum, message) => sum + sizeOf(message), 0);
}

/**
 * Gets down to `target` characters as far as it can: first by old results, then by the newest, and last by whole steps
 * from the start. The first message, the last reply, and what is in `requests` stay as they are.
 */
export function planShrink(
  messages: readonly Message[],
  target: number,
  requests: ReadonlySet<Message>,
): Plan | undefined {
  const sizes = messages.map(sizeOf);
  const lastReply = messages.findLastIndex(({ role }) => role === "assistant");
  let excess = totalSize(messages) - target;
  const pruned: number[] = [];
  const prune = (at: number) => {
    if (excess <= 0 || messages[at]?.role !== "tool" || (sizes[at] as number) <= 2 * STUB_CHARS) return;
    excess -= (sizes[at] as number) - STUB_CHARS;
    sizes[at] = STUB_CHARS;
    pruned.push(at);
  };
  for (let at = 0; at < lastReply; at++) prune(at);
  const newest = [...messages.keys()].slice(lastReply + 1);
  for (const at of newest.sort((a, b) => (sizes[b] as number) - (sizes[a] as number))) prune(at);

  const kept: number[] = [];
  let [to, saved] = [1, 0];
  // A cut never ends between a reply and its results.
  for (; to < lastReply && (saved < excess || messages[to]?.role === "tool"); to++) {
    if (requests.has(messages[to] as Message)) kept.push(to);
    else saved += sizes[to] as number;
  }
  const cut = saved > STUB_CHARS ? { from: 1, to, kept } : undefined;
  const left = cut ? pruned.filter((at) => at >= to) : pruned;
  return cut || left.length > 0 ? { pruned: left, cut } : undefined;
}

/** Messages as plain text, for storing what is cut. */
export function transcriptOf(messages: readonly Message[]): string {
  return messages
    .map((message) => {
      const calls =
        message.role === "assistant" ? message.calls.map((call) => `\n${call.name} ${call.arguments}`).join("") : "";
      return `[${message.role}]\n${message.text}${calls}`;
    })
    .join("\n\n");
}
