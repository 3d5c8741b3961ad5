import { type Action, type Actor, demand } from "../accounts/access.ts";
import { Problem } from "../problem.ts";
import type { Database } from "../store/database.ts";
import type { RuntimeName } from "../workspace/runtimes/runtime.ts";
import { noSuchSession } from "./log/leases.ts";
import type { Status } from "./state.ts";

const MAX_LISTED = 500;

export type SessionSummary = {
  id: string;
  title: string;
  project: { id: string; name: string };
  runtime: RuntimeName;
  status: Status;
  archived: boolean;
  comparisonId: string | null;
  /** A turn has ended since this person last looked. */
  unread: boolean;
  activeAt: string;
};

/** Finds and lists sessions for an actor, from their rows alone. */
export class Directory {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  async find(actor: Actor, action: Extract<Action, `session.${string}`>, id: string) {
    const row = await this.#db.session.findUnique({ where: { id } });
    if (!row) throw noSuchSession();
    demand(actor, action, row);
    return row;
  }

  list(actor: Actor, { archived }: { archived: boolean }): Promise<SessionSummary[]> {
    return this.#summaries(actor, { ownerId: actor.id, archived });
  }

  async inComparison(actor: Actor, comparisonId: string): Promise<SessionSummary[]> {
    const summaries = await this.#summaries(actor, { ownerId: actor.id, comparisonId }, { createdAt: "asc" });
    if (summaries.length === 0) throw new Problem("not_found", "This comparison does not exist any more.");
    return summaries;
  }

  async get(actor: Actor, id: string): Promise<SessionSummary> {
    await this.find(actor, "session.read", id);
    const [summary] = await this.#summaries(actor, { id });
    if (!summary) throw noSuchSession();
    return summary;
  }

  async markRead(actor: Actor, id: string) {
    const { lastTurnSeq: seq } = await this.find(actor, "session.read", id);
    const key = { sessionId: id, userId: actor.id };
    await this.#db.sessionRead.upsert({ where: { sessionId_userId: key }, create: { ...key, seq }, update: { seq } });
  }

  async #summaries(
    actor: Actor,
    where: { id?: string; ownerId?: string; archived?: boolean; comparisonId?: string },
    orderBy: { activeAt: "desc" } | { createdAt: "asc" } = { activeAt: "desc" },
  ) {
    const rows = await this.#db.session.findMany({
      where,
      include: { project: { select: { id: true, name: true } }, reads: { where: { userId: actor.id } } },
      orderBy,
      take: MAX_LISTED,
    });
    return rows.map(
      ({ id, title, project, runtime, status, archived, comparisonId, lastTurnSeq, reads, activeAt }) => ({
        ...{ id, title, project, archived, comparisonId, runtime: runtime as RuntimeName, status: status as Status },
        unread: lastTurnSeq > (reads[0]?.seq ?? 0),
        activeAt: activeAt.toISOString(),
      }),
    );
  }
}
