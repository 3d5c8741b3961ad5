import { coalesced } from "../../coalesced.ts";
import type { ToolCall } from "../../models/model.ts";
import { valuesInEnvFile } from "../../scanner/env-values.ts";
import type { Daemon } from "../../workspace/daemon.ts";
import type { LiveUpdate } from "../events.ts";
import type { Draft } from "../log/session-log.ts";
import type { OpenSession } from "../open-session.ts";
import type { Parts } from "../parts.ts";
import { HeldQueue } from "./held-queue.ts";
import { filesFoundIn, filesQuotedIn, searchFoldersOf } from "./quoted-files.ts";

/** The log waits for the sandbox's answer, and so does Stop. */
const PATIENCE_MS = 5000;
/** A daemon that always has more .env files is not believed for ever. */
const MAX_ROUNDS = 40;

/** These can hold what a program printed, or name a file's content. */
const FROM_THE_SANDBOX: Draft["type"][] = [
  "tool.finished",
  "nested.finished",
  "checkpoint.taken",
  "setup.ran",
  "context.attached",
  "eval.verified",
];

/**
 * Asks a session's sandbox what must be kept from people who cannot drive, before anything from it is logged or shown.
 * The values of its .env files are kept for masking, and an event that quotes an ignored file is marked.
 */
export class Screening {
  readonly #session: OpenSession;
  readonly #parts: Parts;
  readonly #live: HeldQueue<LiveUpdate>;
  /** What the sandbox has sent, and will not send again, until it is stored. */
  readonly #unkept: Buffer[] = [];
  /** The calls of scripts that are under way, by id. */
  readonly #nestedCalls = new Map<string, ToolCall>();
  #daemon: Daemon | undefined;

  constructor(session: OpenSession, parts: Parts) {
    this.#session = session;
    this.#parts = parts;
    this.#live = new HeldQueue(
      () => this.keepEnvValues(),
      (update) => parts.feed.show(session.row.id, update),
    );
  }

  /** At each start of the sandbox, once the workspace is filled and before anything runs in it. */
  attach(daemon: Daemon) {
    this.#daemon = daemon;
    return this.keepEnvValues();
  }

  /** Resolves when the values that the workspace's .env files have had up to now are stored. It never rejects. */
  async keepEnvValues() {
    if (this.#holder.#daemon?.isAlive) await withinPatience(this.#holder.#readEnvFiles());
  }

  /** A program's output waits for the values that it may hold. */
  show(update: LiveUpdate) {
    const { key, text } = update;
    const isOutput = key.startsWith("output:") || (key === "stage" && text.includes("\n") && this.#daemon?.isAlive);
    if (isOutput || (key === "stage" && !this.#live.isEmpty)) this.#live.push(update);
    else this.#parts.feed.show(this.#session.row.id, update);
  }

  /** Gives the events as they are to be logged. */
  async screen(drafts: Draft[]): Promise<Draft[]> {
    const quoted = drafts.map((draft) => this.#quotedIn(draft));
    const isFromSandbox = drafts.some(({ type }) => FROM_THE_SANDBOX.includes(type));
    const [ignored] = await Promise.all([
      this.#ignoredAmong([...new Set(quoted.flat())]),
      // A result clears its live output, which must not come back after it.
      isFromSandbox && Promise.all([this.keepEnvValues(), this.#live.drained]),
    ]);
    return drafts.map((draft, at) => {
      const ignoredPaths = [...new Set(quoted[at])].filter((path) => ignored.has(path));
      return ignoredPaths.length > 0 ? { ...draft, ignoredPaths } : draft;
    });
  }

  #quotedIn(draft: Draft) {
    const { shellFolder, history } = this.#session.log.state;
    const named = filesQuotedIn(draft, shellFolder);
    if (draft.type === "nested.started") this.#nestedCalls.set(draft.call.id, draft.call);
    if (draft.type !== "tool.finished" && draft.type !== "nested.finished") return named;
    const call = history.openCalls.get(draft.callId) ?? this.#nestedCalls.get(draft.callId);
    this.#nestedCalls.delete(draft.callId);
    return [...named, ...filesFoundIn(draft, searchFoldersOf(call, shellFolder))];
  }

  /** A subagent that shares its parent's sandbox has no daemon of its own. */
  get #holder(): Screening {
    return (!this.#daemon && this.#session.parent?.screening) || this;
  }

  /** Without an answer from the sandbox, all of them count as ignored. */
  async #ignoredAmong(paths: string[]) {
    const daemon = this.#holder.#daemon;
    const answer =
      paths.length > 0 && daemon ? await withinPatience(daemon.call("privacy.ignored", { paths })) : undefined;
    return new Set(paths.filter((_, at) => answer?.ignored[at] ?? true));
  }

  readonly #readEnvFiles = coalesced(async () => {
    const { row } = this.#session;
    for (let round = 0, hasMore = true; hasMore && round < MAX_ROUNDS; round++) {
      const answer = await (this.#daemon as Daemon).call("privacy.envFiles", {});
      let at = 0;
      for (const size of answer.sizes) {
        this.#unkept.push(answer.bytes.subarray(at, at + size));
        at += size;
      }
      hasMore = answer.hasMore;
      await this.#parts.redaction.values.keepFromEnv(row.projectId, this.#unkept.flatMap(valuesInEnvFile));
      this.#unkept.length = 0;
    }
  });
}

/** Gives nothing if the work fails or takes too long. */
async function withinPatience<T>(work: Promise<T>): Promise<T | undefined> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<undefined>((resolve) => {
    timer = setTimeout(resolve, PATIENCE_MS, undefined);
  });
  return Promise.race([work.catch(() => undefined), late]).finally(() => clearTimeout(timer));
}
