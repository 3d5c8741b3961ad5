import { createHmac } from "node:crypto";
import type { Database } from "../../store/database.ts";
import { type Secrets, unlessUnreadable } from "../../store/secrets.ts";

/** A sandbox is not trusted, and every reader of the project's sessions pays for each value. */
const MAX_FROM_ENV = 10_000;
const BATCH = 500;

/** A secret is a project's, a person's, or with neither the installation's. */
export type KnownValue = { name: string; value: string; projectId?: string; userId?: string; isFromEnv?: boolean };
type Wanted = { projectId?: string; userId?: string; withEnv?: boolean };

/** Every value that has been a secret, sealed. A value goes only with its project, so it stays masked after it is replaced or removed. */
export class MaskedValues {
  readonly #db: Database;
  readonly #secrets: Secrets;

  constructor(db: Database, secrets: Secrets) {
    this.#db = db;
    this.#secrets = secrets;
  }

  /** Says whether any of them was new. */
  async keep(values: KnownValue[]): Promise<boolean> {
    const key = this.#secrets.derive("masked values");
    const idOf = ({ projectId, userId, isFromEnv, value }: KnownValue) =>
      createHmac("sha256", key)
        .update(JSON.stringify([projectId, userId, !!isFromEnv, value]))
        .digest("hex");
    const all = [...new Map(values.map((one) => [idOf(one), one]))];
    let isAnyNew = false;
    for (let start = 0; start < all.length; start += BATCH) {
      const batch = all.slice(start, start + BATCH);
      const lacking = async (db: Pick<Database, "maskedValue">) => {
        const where = { id: { in: batch.map(([id]) => id) } };
        const kept = new Set((await db.maskedValue.findMany({ where, select: { id: true } })).map(({ id }) => id));
        return batch.filter(([id]) => !kept.has(id));
      };
      if ((await lacking(this.#db)).length === 0) continue;
      isAnyNew = true;
      await this.#db.$transaction(async (tx) => {
        const data = (await lacking(tx)).map(([id, { name, value, projectId, userId, isFromEnv = false }]) => ({
          id,
          projectId,
          userId,
          isFromEnv,
          name: name.slice(0, 200),
          sealed: this.#secrets.encrypt(value),
        }));
        await tx.maskedValue.createMany({ data });
      });
    }
    return isAnyNew;
  }

  /** For what stands in the .env files of one of the project's workspaces. */
  async keepFromEnv(projectId: string, values: { name: string; value: string }[]) {
    if (values.length === 0) return;
    const room = Math.max(0, MAX_FROM_ENV - (await this.countFromEnv(projectId)));
    const distinct = [...new Map(values.map((one) => [one.value, one])).values()];
    await this.keep(distinct.slice(0, room).map((one) => ({ ...one, projectId, isFromEnv: true })));
  }

  async copyFromEnv(from: string, to: string) {
    const rows = await this.#db.maskedValue.findMany({ where: { projectId: from, isFromEnv: true } });
    await this.keepFromEnv(to, this.#unsealed(rows));
  }

  /** The count only grows, so it tells whether a mask is still whole. */
  countFromEnv(projectId: string) {
    return this.#db.maskedValue.count({ where: { projectId, isFromEnv: true } });
  }

  /** The installation's, and those of the project and the person if they are given. */
  async read({ projectId, userId, withEnv = false }: Wanted = {}) {
    const rows = await this.#db.maskedValue.findMany({
      where: {
        OR: [
          { projectId: null, userId: null },
          ...(projectId ? [{ projectId, isFromEnv: withEnv ? undefined : false }] : []),
          ...(userId ? [{ projectId: null, userId }] : []),
        ],
      },
      // A value that is both is named as the secret that it is.
      orderBy: [{ isFromEnv: "desc" }, { name: "asc" }],
    });
    return this.#unsealed(rows);
  }

  #unsealed(rows: { name: string; sealed: string }[]) {
    return rows.flatMap(({ name, sealed }) => {
      const value = unlessUnreadable(() => this.#secrets.decrypt(sealed));
      return value ? [{ name, value }] : [];
    });
  }
}
