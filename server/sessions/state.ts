import { History, type HistoryMark } from "../context/history.ts";
import { mentionsIn } from "../context/mentions.ts";
import { introduce, type Speakers } from "../context/speakers.ts";
import type { ModelInfo, ToolSpec } from "../models/model.ts";
import type { Todo } from "../tools/tool.ts";
import type { Attachment, HostAnswer, Repository, SessionEvent, Step } from "./events.ts";
import { foldNews, type News, NO_NEWS } from "./news.ts";
import { TurnFacts } from "./turn/receipt.ts";

export type Status = "idle" | "running" | "waiting";
export type QueuedMessage = {
  text: string;
  steer: boolean;
  author: string;
  authorName: string;
  attachments?: Attachment[];
};

/** The conversation as it stood after the event `seq`. */
type Mark = { seq: number; history: HistoryMark; todos: Todo[]; news: News; speakers: Speakers };

/** The fold of a session's log that running it needs. It is kept in memory, so a step never rereads the log. */
export class SessionState {
  lastSeq = 0;
  lastTurnSeq = 0;
  title = "";
  archived = false;
  model: ModelInfo | undefined;
  prefix: { system: string; tools: ToolSpec[] } | undefined;
  inTurn = false;
  /** The latest reply. */
  step: Step = { seq: 0, turn: 0, number: 0 };
  /** Who sent the latest message. The agent fetches with their rights. */
  driver: string | undefined;
  speakers: Speakers = [];
  todos: Todo[] = [];
  news = NO_NEWS;
  /** Delivered messages whose mentions and attachments the model has yet to be given. */
  unattached: { messageId: string; text: string; attachments: Attachment[] }[] = [];
  hasImages = false;
  undoableRewinds: number[] = [];
  /** The session whose workspace is still to be copied, and the last event taken from its log. */
  forkedFrom: string | undefined;
  /** It was forked from another person's session, whose workspace is not the forker's to copy. */
  isRedactedFork = false;
  forkPoint = 0;
  isSetUp = false;
  /** The call whose question awaits an answer. */
  question: string | undefined;
  lastAnswer = "";
  /** `tree` is the latest checkpoint. */
  workspace: { tree: string; commit?: string; repository?: Repository; leftOutCount: number } | undefined;
  checkpointFailed = false;
  readonly history = new History();
  readonly queue = new Map<string, QueuedMessage>();
  /** Every message ever queued, so that one sent twice after a lost reply is stored once. */
  readonly messageIds = new Set<string>();
  readonly startedCalls = new Set<string>();
  /** Answers last until the turn ends. A request that is unanswered by then is "overdue": nothing waits for it. */
  readonly hosts = new Map<string, "asked" | "overdue" | "refused" | HostAnswer>();
  /** Each push that asked for approval, with its answer once it has one. */
  readonly pushes = new Map<string, { allowed: boolean; author: string } | undefined>();
  readonly facts = new TurnFacts();
  #turns = 0;
  /** It says where a fork's workspace is, which a rewind to before it must not take away. */
  #forkNotice: { seq: number; text: string } | undefined;
  readonly #marks: Mark[] = [];

  get waitingPushes(): string[] {
    return [...this.pushes].filter(([, answer]) => !answer).map(([pushId]) => pushId);
  }

  get status(): Status {
    if (!this.inTurn) return "idle";
    const isAsking = this.question || [...this.hosts.values()].includes("asked") || this.waitingPushes.length > 0;
    return isAsking ? "waiting" : "running";
  }

  apply(event: SessionEvent) {
    this.lastSeq = event.seq;
    this.#applyOwn(event);
    this.facts.apply(event);
    this.news = foldNews(this.news, event);

    const [last, history] = [this.#marks.at(-1), this.history.mark()];
    const isSame = last?.history.list === history.list && last.history.length === history.length;
    if (!isSame || last.todos !== this.todos || last.news !== this.news)
      this.#marks.push({ seq: event.seq, history, todos: this.todos, news: this.news, speakers: this.speakers });
  }

  #returnTo({ to, undoes }: { to: number; undoes?: number }) {
    const { history, todos, news, speakers } = this.#marks.findLast((mark) => mark.seq <= to) as Mark;
    this.history.returnTo(history);
    if (this.#forkNotice && this.#forkNotice.seq > to) this.history.addNotice(this.#forkNotice.text);
    // An undo takes back only the rewind, not what people have done since.
    const since = this.news.items.filter(({ seq }) => undoes && seq > undoes);
    const edited = undoes ? [...new Set([...news.edited, ...this.news.edited])] : news.edited;
    Object.assign(this, { todos, speakers, news: { edited, items: [...news.items, ...since] }, unattached: [] });
  }

  #applyOwn(event: SessionEvent) {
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
        // A fork of another's session has only a blank here, and freezes its own.
        this.prefix = event.system ? { system: event.system, tools: event.tools } : undefined;
        break;
      case "message.queued":
        this.messageIds.add(event.messageId);
        this.queue.set(event.messageId, {
          text: event.text,
          steer: event.steer,
          author: event.author,
          authorName: event.authorName,
          attachments: event.attachments,
        });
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
      case "message.delivered": {
        const { messageId, text, attachments = [] } = event;
        this.queue.delete(messageId);
        const { label, speakers } = introduce(this.speakers, { id: event.author, name: event.authorName });
        this.history.addUserMessage(label + text);
        this.speakers = speakers;
        this.driver = event.author;
        if (attachments.length + mentionsIn(text).length > 0) this.unattached.push({ messageId, text, attachments });
        break;
      }
      case "context.attached":
        this.unattached = this.unattached.filter(({ messageId }) => messageId !== event.messageId);
        this.hasImages ||= event.images.length > 0;
        if (event.text) this.history.addUserMessage(event.text, event.images);
        break;
      case "session.rewound":
        if (event.conversation) this.#returnTo(event);
        if (event.undoes) this.undoableRewinds.pop();
        else this.undoableRewinds.push(event.seq);
        break;
      case "session.forked":
        Object.assign(this, {
          forkedFrom: event.from,
          forkPoint: event.to,
          driver: event.author,
          isRedactedFork: !!event.isRedacted,
        });
        Object.assign(this, { inTurn: false, archived: false, lastTurnSeq: 0, undoableRewinds: [] });
        this.queue.clear();
        this.hosts.clear();
        break;
      case "push.requested":
        this.pushes.set(event.pushId, undefined);
        break;
      case "push.answered":
        this.pushes.set(event.pushId, { allowed: event.allowed, author: event.author });
        break;
      case "notice.added":
        this.history.addNotice(event.text);
        if (event.about === "sandbox" && this.forkPoint > (this.#forkNotice?.seq ?? 0)) this.#forkNotice = event;
        break;
      case "turn.started":
        this.inTurn = true;
        this.#turns++;
        this.undoableRewinds = [];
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
        this.step = { seq: event.seq, turn: this.#turns, number: event.step };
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
      case "workspace.created": {
        const { tree, commit, repository, leftOutCount } = event;
        this.workspace = { tree, commit, repository, leftOutCount };
        this.forkedFrom = undefined;
        this.isSetUp = false;
        break;
      }
      case "setup.ran":
        this.isSetUp = true;
        break;
      case "base.updated":
        if (this.workspace) this.workspace.commit = event.commit;
        this.undoableRewinds = [];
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
