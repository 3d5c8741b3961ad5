/** Provider-neutral history. Wire formats adapt a copy of it when they send. */
export type Message =
  | { role: "user"; text: string; images?: Image[] }
  | { role: "assistant"; text: string; calls: ToolCall[]; opaque?: Opaque }
  | { role: "tool"; wireId: string; text: string };

/** `hash` names its bytes among the session's blobs. */
export type Image = { hash: string; mediaType: string };

export type ToolCall = {
  /** Ours, and what everything in the log is keyed by. */
  id: string;
  /** What the provider is sent: its own id if it gave one that the session has not seen, or else ours. */
  wireId: string;
  name: string;
  /** As the model wrote them, which may not be JSON. */
  arguments: string;
  /** The reply ran out of tokens inside this call. */
  cutOff?: boolean;
};

/** A provider's own parts of a reply, such as signed reasoning. They go back verbatim, to the same model only. */
export type Opaque = {
  model: string;
  message: Record<string, unknown>;
  calls: Record<string, Record<string, unknown>>;
};

export type ToolSpec = { name: string; description: string; parameters: Record<string, unknown> };

export type Request = {
  system: string;
  tools: ToolSpec[];
  messages: readonly Message[];
  /** The bytes of each image in `messages`, by hash. */
  images?: ReadonlyMap<string, Buffer>;
  /** The tools stay in the request, for the cache's sake, but the model may not call them. */
  textOnly?: boolean;
};

/** Absent when the provider reports none. `cost` is in US dollars, if the provider gives it. */
export type Usage = { input: number; cachedInput: number; output: number; cost?: number };

export type Reply = {
  text: string;
  reasoning: string;
  calls: ToolCall[];
  finish: "stop" | "length" | "refusal" | "interrupted";
  usage?: Usage;
  opaque?: Opaque;
};

export type FailureClass =
  | "authentication"
  | "billing"
  | "rate_limit"
  | "overload"
  | "server"
  | "unreachable"
  | "timeout"
  | "broken_stream"
  | "context_overflow"
  | "unknown_model"
  | "bad_format"
  | "empty_reply"
  | "unknown";

export type Failure = { class: FailureClass; message: string; retryAfterMs?: number };
export type Outcome = { ok: true; reply: Reply } | { ok: false; failure: Failure };

export type Delta = { kind: "text" | "reasoning" | "calling"; text: string };

export type ModelInfo = { id: string; name: string; contextWindow?: number; scripted: boolean };

export interface Model {
  readonly info: ModelInfo;
  /** One attempt. It never throws; after an abort it gives the text so far, with the finish "interrupted". */
  reply(request: Request, options: { signal: AbortSignal; onDelta(delta: Delta): void }): Promise<Outcome>;
}
