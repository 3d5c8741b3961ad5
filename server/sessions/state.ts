import { History } from "../context/history.ts";
import type { ModelInfo, ToolSpec } from "../models/model.ts";
import type { Todo } from "../tools/tool.ts";
import type { HostAnswer, SessionEvent } from "./events.ts";

export type Status = "idle" | "running" | "waiting";
export type QueuedMessage = { text: string; steer: boolean; author: string };

/** The fold of a session's log that running it needs. It is kept in memory, so a step never rereads the log. */
export class SessionState {
  lastSeq = 0;
  lastTurnSeq = 0;
  title = "";
  archived = false;
  model: ModelInfo | undefined;
  prefix: { system: string; tools: ToolSpec[] } | undefined;
  inTurn = false;
  todos: Todo[] = [];
  /** The call whose question awaits an answer. */
  question: string | undefined;
  lastAnswer = "";
  /** `tree` is the latest checkpoint. */
  workspace: { tree: string; commit?: string; leftOutCount: number } | undefined;
  checkpointFailed = false;
  readonly history = new History();
  readonly queue = new Map<string, QueuedMessage>();
  /** Every message ever queued, so that one sent twice after a lost reply is stored once. */
  readonly messageIds = new Set<string>();
  readonly startedCalls = new Set<string>();
  /** Answers last until the turn ends. A request that is unanswered by then is "overdue": nothing waits for it. */
  readonly hosts = new Map<string, "asked" | "overdue" | "refused" | HostAnswer>();

  get status(): Status {
    if (!this.inTurn) return "idle";
    return this.question || [...this.hosts.values()].includes("asked") ? "waiting" : "running";
  }

  apply(event: SessionEvent) {
    this.lastSeq = event.seq;
    switch (event.type) {
      case "session.renamed":
        this.title = event.title;
        break;
      case "session.archived":
        this.archived = event.archived;
        break;
      case "model.selected":
        this.model = event.model;
        break;
      case "prefix.frozen":
        this.prefix = { system: event.system, tools: event.tools };
        break;
      case "message.queued":
        this.messageIds.add(event.messageId);
        this.queue.set(event.messageId, { text: event.text, steer: event.steer, author: event.author });
        break;
      case "message.edited":
        this.#changeQueued(event.messageId, { text: event.text });
        break;
      case "message.steered":
        this.#changeQueued(event.messageId, { steer: true });
        break;
      case "message.withdrawn":
        this.queue.delete(event.messageId);
        break;
      case "message.delivered":
        this.queue.delete(event.messageId);
        this.history.addUserMessage(event.text);
        break;
      case "notice.added":
        this.history.addNotice(event.text);
        break;
      case "turn.started":
        this.inTurn = true;
        break;
      case "turn.ended":
        this.inTurn = false;
        this.lastTurnSeq = event.seq;
        for (const [host, standing] of this.hosts) {
          if (standing === "asked" || standing === "overdue") this.hosts.set(host, "overdue");
          else this.hosts.delete(host);
        }
        break;
      case "assistant.replied":
        this.history.addReply(event);
        break;
      case "tool.started":
        this.startedCalls.add(event.callId);
        break;
      case "tool.finished":
        this.history.addResult(event.callId, event);
        this.startedCalls.delete(event.callId);
        if (event.view?.kind === "todos") this.todos = event.view.todos;
        if (this.question === event.callId) this.question = undefined;
        break;
      case "question.asked":
        this.question = event.callId;
        break;
      case "question.answered":
        this.lastAnswer = event.answer;
        this.question = undefined;
        break;
      case "host.requested":
        this.hosts.set(event.host, "asked");
        break;
      case "host.answered":
        this.hosts.set(event.host, event.answer);
        break;
      case "host.refused":
        this.hosts.set(event.host, "refused");
        break;
      case "workspace.created":
        this.workspace = { tree: event.tree, commit: event.commit, leftOutCount: event.leftOutCount };
        break;
      case "checkpoint.failed":
        this.checkpointFailed = true;
        break;
      case "checkpoint.taken":
        this.checkpointFailed = false;
        this.workspace = { ...this.workspace, tree: event.tree, leftOutCount: event.leftOutCount };
        break;
    }
  }

  #changeQueued(id: string, change: Partial<QueuedMessage>) {
    const message = this.queue.get(id);
    if (message) Object.assign(message, change);
  }
}
