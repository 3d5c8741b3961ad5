import type { ModelInfo, ToolCall } from "@/server/models/model.ts";
import type { EventOf, HostAnswer, SessionEvent } from "@/server/sessions/events.ts";

export type CallItem = {
  kind: "call";
  key: string;
  name: string;
  /** Whatever of its arguments could be read. */
  args: Record<string, unknown>;
  startedAt?: string;
  result?: EventOf<"tool.finished">;
};
export type QuestionItem = {
  kind: "question";
  key: string;
  callId: string;
  question: string;
  choices: string[];
  answer?: string;
  isOpen: boolean;
};
export type HostItem = { kind: "host"; key: string; host: string; answer?: HostAnswer };
export type EndItem = { kind: "end"; key: string; event: EventOf<"turn.ended">; ms: number; steps: number };

export type Item =
  | CallItem
  | QuestionItem
  | HostItem
  | EndItem
  | { kind: "thought"; key: string; text: string }
  | { kind: "user" | "prose"; key: string; text: string }
  /** `note` is something that happened; `told` is something that Stoa said to the model. */
  | { kind: "note" | "told"; key: string; text: string }
  | { kind: "retry"; key: string; text: string; until: number };

export type Queued = { messageId: string; text: string; steer: boolean };

/** The conversation as it is drawn, folded from the session's events. */
export type Transcript = {
  lastSeq: number;
  checkpointSeq: number;
  items: Item[];
  queue: Queued[];
  turn?: { startedAt: string; steps: number };
  model?: ModelInfo;
  /** `context` is the size of the latest request and its reply. `cost` is unknown unless every reply had one. */
  usage: { input: number; cachedInput: number; output: number; context?: number; cost: number | undefined };
};

export const EMPTY_TRANSCRIPT: Transcript = {
  lastSeq: 0,
  checkpointSeq: 0,
  items: [],
  queue: [],
  usage: { input: 0, cachedInput: 0, output: 0, cost: 0 },
};

/** Items that an event does not touch keep their identity, so React draws only what changed. */
export function foldEvents(before: Transcript, events: SessionEvent[]): Transcript {
  if (events.length === 0) return before;
  const next = { ...before, items: [...before.items] };
  for (const event of events) {
    if (event.seq <= next.lastSeq) continue;
    next.lastSeq = event.seq;
    next.queue = foldQueue(next.queue, event);
    foldItems(next, event);
    foldStatus(next, event);
  }
  return next;
}

function foldQueue(queue: Queued[], event: SessionEvent): Queued[] {
  if (!("messageId" in event)) return queue;
  const { messageId } = event;
  const change = (part: Partial<Queued>) =>
    queue.map((one) => (one.messageId === messageId ? { ...one, ...part } : one));
  if (event.type === "message.queued") return [...queue, { messageId, text: event.text, steer: event.steer }];
  if (event.type === "message.edited") return change({ text: event.text });
  if (event.type === "message.steered") return change({ steer: true });
  return queue.filter((one) => one.messageId !== messageId);
}

function foldItems({ items, turn, model }: Transcript, event: SessionEvent) {
  const key = String(event.seq);
  const note = (text: string) => items.push({ kind: "note", key, text });
  const amend = <T extends Item>(itemKey: string, part: Partial<T>) => {
    const at = items.findLastIndex((item) => item.key === itemKey);
    if (at >= 0) items[at] = { ...items[at], ...part } as Item;
  };
  switch (event.type) {
    case "message.delivered":
      return items.push({ kind: "user", key, text: event.text });
    case "assistant.replied":
      if (event.reasoning.trim()) items.push({ kind: "thought", key: `${key}-thought`, text: event.reasoning });
      if (event.text.trim()) items.push({ kind: "prose", key, text: event.text });
      return items.push(
        ...event.calls.map((call) => ({
          kind: "call" as const,
          key: call.id,
          name: call.name,
          args: argumentsOf(call),
        })),
      );
    case "tool.started":
      return amend<CallItem>(event.callId, { startedAt: event.at });
    case "tool.finished":
      amend<CallItem>(event.callId, { result: event });
      return (
        items.findLast((item) => item.key === event.callId)?.kind === "question" &&
        amend<QuestionItem>(event.callId, { isOpen: false })
      );
    case "question.asked":
      return amend<QuestionItem>(event.callId, {
        kind: "question",
        callId: event.callId,
        question: event.question,
        choices: event.choices,
        isOpen: true,
      });
    case "question.answered":
      return amend<QuestionItem>(event.callId, { answer: event.answer, isOpen: false });
    case "host.requested": {
      // A request that is made again moves down to where it is needed.
      const earlier = items.findIndex((item) => item.kind === "host" && item.host === event.host && !item.answer);
      if (earlier >= 0) items.splice(earlier, 1);
      return items.push({ kind: "host", key, host: event.host });
    }
    case "host.answered":
      return amend<HostItem>(items.findLast((item) => item.kind === "host" && item.host === event.host)?.key ?? "", {
        answer: event.answer,
      });
    case "host.refused":
      return note(`A connection to ${event.host} was refused. ${event.reason}`);
    case "notice.added":
      // Those about the network repeat, for the model, a request or refusal that is drawn already.
      return event.about !== "network" && items.push({ kind: "told", key, text: event.text });
    case "model.failed":
      return (
        event.retryInMs !== undefined &&
        items.push({ kind: "retry", key, text: event.message, until: Date.parse(event.at) + event.retryInMs })
      );
    case "model.selected":
      return (
        model && model.name !== event.model.name && note(`From the next step on, the model is ${event.model.name}.`)
      );
    case "checkpoint.failed":
      return note(`A checkpoint failed: ${event.message}`);
    case "changes.applied":
      return note(
        [
          `Applied to ${event.folder}: ${event.applied.join(", ") || "nothing"}.`,
          ...event.refused.map(({ path, reason }) => `Refused ${path}: ${reason}.`),
        ].join(" "),
      );
    case "turn.ended":
      return items.push({
        kind: "end",
        key,
        event,
        steps: turn?.steps ?? 0,
        ms: Date.parse(event.at) - Date.parse(turn?.startedAt ?? event.at),
      });
  }
}

function foldStatus(transcript: Transcript, event: SessionEvent) {
  const { turn, usage } = transcript;
  if (event.type === "turn.started") transcript.turn = { startedAt: event.at, steps: 0 };
  if (event.type === "turn.ended") transcript.turn = undefined;
  if (event.type === "model.selected") transcript.model = event.model;
  if (event.type.startsWith("checkpoint.") || event.type === "workspace.created") transcript.checkpointSeq = event.seq;
  if (event.type !== "assistant.replied") return;

  transcript.turn = turn && { ...turn, steps: event.step };
  const { input = 0, cachedInput = 0, output = 0, cost } = event.usage ?? {};
  transcript.usage = {
    input: usage.input + input,
    cachedInput: usage.cachedInput + cachedInput,
    output: usage.output + output,
    context: event.usage ? input + output : usage.context,
    cost: usage.cost !== undefined && cost !== undefined ? usage.cost + cost : undefined,
  };
}

function argumentsOf(call: ToolCall): Record<string, unknown> {
  try {
    return { ...JSON.parse(call.arguments) };
  } catch {
    return {};
  }
}
