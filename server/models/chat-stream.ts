import { newId } from "../store/ids.ts";
import type { Delta, Reply, ToolCall, Usage } from "./model.ts";

/** A chunk as servers really send it: any part may be missing or null. */
export type Chunk = {
  choices?: { finish_reason?: string | null; delta?: ChunkDelta | null }[] | null;
  usage?: {
    prompt_tokens?: number;
    completion_tokens?: number;
    prompt_tokens_details?: { cached_tokens?: number } | null;
    cost?: number;
  } | null;
};
type ChunkDelta = {
  content?: unknown;
  refusal?: unknown;
  reasoning?: unknown;
  reasoning_content?: unknown;
  reasoning_details?: unknown;
  tool_calls?: CallDelta[] | null;
};
type CallDelta = {
  index?: number | null;
  id?: string | null;
  function?: { name?: string | null; arguments?: unknown } | null;
  extra_content?: unknown;
};
type Draft = { index?: number; wireId: string; name: string; arguments: string; extra?: unknown };

/** Gathers the chunks of one Chat Completions stream into a reply. */
export class ReplyBuilder {
  readonly #onDelta: (delta: Delta) => void;
  readonly #drafts: Draft[] = [];
  readonly #reasoningDetails: unknown[] = [];
  #text = "";
  #reasoning = "";
  #wantsReasoningBack = false;
  #refused = false;
  #finish: string | undefined;
  #usage: Usage | undefined;

  constructor(onDelta: (delta: Delta) => void) {
    this.#onDelta = onDelta;
  }

  get isFinished() {
    return this.#finish !== undefined && this.#finish !== "error";
  }

  add({ choices, usage }: Chunk) {
    if (usage?.prompt_tokens) {
      const cachedInput = usage.prompt_tokens_details?.cached_tokens ?? 0;
      const cost = typeof usage.cost === "number" ? usage.cost : undefined;
      this.#usage = { input: usage.prompt_tokens, cachedInput, output: usage.completion_tokens ?? 0, cost };
    }
    const { delta, finish_reason } = choices?.[0] ?? {};
    if (finish_reason) this.#finish = finish_reason;
    if (!delta) return;

    const reasoning = textOf(delta.reasoning_content) || textOf(delta.reasoning);
    const text = textOf(delta.content) + textOf(delta.refusal);
    this.#wantsReasoningBack ||= !!delta.reasoning_content;
    this.#refused ||= !!delta.refusal;
    this.#reasoning += reasoning;
    this.#text += text;
    if (reasoning) this.#onDelta({ kind: "reasoning", text: reasoning });
    if (text) this.#onDelta({ kind: "text", text });
    if (Array.isArray(delta.reasoning_details)) this.#reasoningDetails.push(...delta.reasoning_details);
    for (const call of delta.tool_calls ?? []) this.#addToCall(call);
  }

  /** What had arrived when the person pressed Stop. Calls are dropped, since they may be incomplete. */
  interrupted(): Reply {
    return { text: this.#text, reasoning: this.#reasoning, calls: [], finish: "interrupted" };
  }

  build(model: string, usedWireIds: Set<string>): Reply {
    const ranOut = this.#finish === "length";
    const extras: Record<string, Record<string, unknown>> = {};
    const calls = this.#drafts.map((draft, position): ToolCall => {
      const id = `call_${newId()}`;
      const wireId = draft.wireId && !usedWireIds.has(draft.wireId) ? draft.wireId : id;
      usedWireIds.add(wireId);
      if (draft.extra) extras[id] = { extra_content: draft.extra };
      const cutOff = ranOut && position === this.#drafts.length - 1 && !isJson(draft.arguments);
      return { id, wireId, name: draft.name, arguments: draft.arguments, ...(cutOff && { cutOff }) };
    });
    const message = {
      ...(this.#wantsReasoningBack && { reasoning_content: this.#reasoning }),
      ...(this.#reasoningDetails.length > 0 && { reasoning_details: this.#reasoningDetails }),
    };
    return {
      text: this.#text,
      reasoning: this.#reasoning,
      calls,
      finish: this.#refused || this.#finish === "content_filter" ? "refusal" : ranOut ? "length" : "stop",
      usage: this.#usage,
      opaque: Object.keys({ ...message, ...extras }).length > 0 ? { model, message, calls: extras } : undefined,
    };
  }

  /** Servers omit the index, or the id, or give every call the same one. A name after whole arguments is a new call. */
  #addToCall(delta: CallDelta) {
    const index = delta.index ?? undefined;
    const name = delta.function?.name ?? "";
    const given = delta.function?.arguments ?? "";
    const piece = typeof given === "string" ? given : JSON.stringify(given);
    const sameIndex = this.#drafts.filter((one) => index === undefined || one.index === index);
    let draft = sameIndex.findLast((one) => delta.id && one.wireId === delta.id) ?? sameIndex.at(-1);
    const hasOtherId = !!delta.id && !!draft?.wireId && delta.id !== draft.wireId;
    const startsAnother =
      draft?.name &&
      name &&
      (hasOtherId || name !== draft.name || ((piece || index === undefined) && isJson(draft.arguments)));
    if (!draft || startsAnother) {
      draft = { index, wireId: "", name: "", arguments: "" };
      this.#drafts.push(draft);
    }
    if (name && !draft.name) this.#onDelta({ kind: "calling", text: name });
    draft.wireId ||= delta.id ?? "";
    draft.name ||= name;
    draft.arguments += piece;
    draft.extra ??= delta.extra_content;
  }
}

function textOf(value: unknown): string {
  if (Array.isArray(value)) return value.map((part) => textOf(part?.text)).join("");
  return typeof value === "string" ? value : "";
}

export function isJson(text: string) {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
