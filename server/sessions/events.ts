import type { Result } from "../../sandbox/protocol.ts";
import type { Exit } from "../agent/exit.ts";
import type { AgentEvent } from "../agent/loop.ts";
import type { ModelInfo, ToolSpec } from "../models/model.ts";
import type { RuntimeName } from "../workspace/runtimes/runtime.ts";

/** One state of a file. Its content is the blob `hash`; `mode` is git's. `lines` is absent for a binary file. */
export type FileVersion = { hash: string; mode: "100644" | "100755" | "120000"; size: number; lines?: number };
export type FileChange = { path: string; before: FileVersion | null; after: FileVersion | null };
export type LeftOut = Pick<Result<"checkpoint.take">, "leftOut" | "leftOutCount">;

export type HostAnswer = "once" | "project" | "deny";

/** All that can happen in a session. docs/events.md describes each; a released one only ever gains fields. */
export type EventBody =
  | AgentEvent
  | { type: "session.created"; projectId: string; runtime: RuntimeName }
  | { type: "session.renamed"; title: string }
  | { type: "session.archived"; archived: boolean }
  | { type: "model.selected"; model: ModelInfo }
  | { type: "prefix.frozen"; system: string; tools: ToolSpec[] }
  | { type: "message.queued"; messageId: string; text: string; steer: boolean }
  | { type: "message.edited"; messageId: string; text: string }
  | { type: "message.steered"; messageId: string }
  | { type: "message.withdrawn"; messageId: string }
  | { type: "message.delivered"; messageId: string; text: string }
  | { type: "turn.started" }
  | ({ type: "turn.ended" } & Exit)
  | { type: "question.asked"; callId: string; question: string; choices: string[] }
  | { type: "question.answered"; callId: string; answer: string }
  | { type: "host.requested"; host: string }
  | { type: "host.answered"; host: string; answer: HostAnswer }
  | { type: "host.refused"; host: string; reason: string }
  | ({ type: "workspace.created"; tree: string; commit?: string } & LeftOut)
  | ({ type: "checkpoint.taken"; tree: string; changes: FileChange[] } & LeftOut)
  | { type: "checkpoint.failed"; message: string }
  | { type: "changes.applied"; folder: string; applied: string[]; refused: { path: string; reason: string }[] };

/** `author` is "agent", "system" or a user's id; `at` is an ISO time. */
export type SessionEvent = EventBody & { sessionId: string; seq: number; at: string; author: string };
export type EventOf<Type extends EventBody["type"]> = Extract<SessionEvent, { type: Type }>;

/** What is on screen while it happens and is never stored: the reply being written, a command's output so far. */
export type LiveKey = "text" | "reasoning" | "calling" | "stage" | "sandbox" | `output:${string}`;
/** Appends to the key's text or, with `replace`, takes its place. */
export type LiveUpdate = { key: LiveKey; text: string; replace?: boolean };

export type Update = { events: SessionEvent[]; live: LiveUpdate[] };
