import type { Database } from "./database.ts";

export type EventRow = { seq: number; type: string; at: Date; author: string; data: string };

/**
 * Inserts all the rows or none, in one statement, provided that the session's fence is still the caller's.
 * Returns false if it is not. Prisma cannot express this without a transaction, which costs several times as much.
 */
export async function appendEvents(db: Database, sessionId: string, fence: number, rows: EventRow[]) {
  const inserted = await db.$executeRawUnsafe(
    `INSERT INTO "Event" ("sessionId", "seq", "type", "at", "author", "data")
     SELECT * FROM (VALUES ${rows.map(() => "(?, ?, ?, ?, ?, ?)").join(", ")})
     WHERE EXISTS (SELECT 1 FROM "Session" WHERE "id" = ? AND "fence" = ?)`,
    ...rows.flatMap(({ seq, type, at, author, data }) => [sessionId, seq, type, at, author, data]),
    sessionId,
    fence,
  );
  return inserted === rows.length;
}
