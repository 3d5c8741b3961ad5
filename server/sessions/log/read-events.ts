import type { Database } from "../../store/database.ts";
import type { EventBody, EventOf } from "../events.ts";

/** Read in pages, so that a long log does not hold up other sessions. */
const PAGE = 1000;

export async function* readEvents<Type extends EventBody["type"]>(
  db: Database,
  sessionId: string,
  { after = 0, types, except }: { after?: number; types?: Type[]; except?: EventBody["type"][] } = {},
): AsyncGenerator<EventOf<Type>[]> {
  for (let cursor = after; ; ) {
    const where = { sessionId, seq: { gt: cursor }, type: { in: types, notIn: except } };
    const rows = await db.event.findMany({ where, orderBy: { seq: "asc" }, take: PAGE });
    const last = rows.at(-1);
    if (!last) return;
    yield rows.map(({ seq, type, at, author, data }) => ({
      type,
      sessionId,
      seq,
      at: at.toISOString(),
      author,
      ...JSON.parse(data),
    }));
    if (rows.length < PAGE) return;
    cursor = last.seq;
    await new Promise(setImmediate);
  }
}
