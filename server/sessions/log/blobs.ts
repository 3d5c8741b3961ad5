import { promisify } from "node:util";
import { deflate, inflate, inflateSync } from "node:zlib";
import type { Database } from "../../store/database.ts";
import { sha256 } from "../../text/sha256.ts";

/** A transaction holds up every other write, so large sets go in several. */
const BATCH = 100;
/** Handing less than this to another thread costs more than inflating it here. */
const SMALL_BYTES = 8192;

/** Long outputs and the contents of changed files, stored once each and readable only through a session that has them. */
export class Blobs {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** Returns their hashes, in order. */
  async save(sessionId: string, contents: Buffer[]): Promise<string[]> {
    const hashes = contents.map(sha256);
    const unique = [...new Map(hashes.map((hash, i) => [hash, contents[i] as Buffer]))];
    for (let start = 0; start < unique.length; start += BATCH) {
      const batch = await Promise.all(
        unique
          .slice(start, start + BATCH)
          .map(async ([hash, bytes]) => ({ hash, deflated: await promisify(deflate)(bytes) })),
      );
      await this.#db.$transaction(async (tx) => {
        const where = { hash: { in: batch.map(({ hash }) => hash) } };
        const known = await tx.blob.findMany({ where, select: { hash: true, sessions: { where: { sessionId } } } });
        const sessionsOf = new Map(known.map(({ hash, sessions }) => [hash, sessions]));
        await tx.blob.createMany({ data: batch.filter(({ hash }) => !sessionsOf.has(hash)) });
        const unlinked = batch.filter(({ hash }) => !sessionsOf.get(hash)?.length);
        await tx.sessionBlob.createMany({ data: unlinked.map(({ hash }) => ({ sessionId, hash })) });
      });
    }
    return hashes;
  }

  /** `hash` may be shortened to its first twelve characters or more. */
  async load(sessionId: string, hash: string): Promise<Buffer | undefined> {
    if (!/^[0-9a-f]{12,64}$/.test(hash)) return undefined;
    const where = { sessionId, hash: { gte: hash, lt: `${hash}g` } };
    const row = await this.#db.sessionBlob.findFirst({ where, include: { blob: true } });
    return row ? promisify(inflate)(row.blob.deflated) : undefined;
  }

  async makePrivate(sessionId: string, hash: string) {
    await this.#db.sessionBlob.updateMany({ where: { sessionId, hash }, data: { isPrivate: true } });
  }

  /** `hash` is as for `load`. */
  async isPrivate(sessionId: string, hash: string) {
    return (
      (await this.#db.sessionBlob.count({
        where: { sessionId, hash: { gte: hash, lt: `${hash}g` }, isPrivate: true },
      })) > 0
    );
  }

  /** By whole hash. One that the session does not have is absent from the result. */
  async loadMany(sessionId: string, hashes: string[]): Promise<Map<string, Buffer>> {
    const rows = await this.#db.blob.findMany({ where: { hash: { in: hashes }, sessions: { some: { sessionId } } } });
    const unpack = (bytes: Uint8Array) => (bytes.length < SMALL_BYTES ? inflateSync(bytes) : promisify(inflate)(bytes));
    return new Map(await Promise.all(rows.map(async ({ hash, deflated }) => [hash, await unpack(deflated)] as const)));
  }

  /** Lets a fork read all that its source can. */
  async share(from: string, sessionId: string) {
    const rows = await this.#db.sessionBlob.findMany({ where: { sessionId: from } });
    await this.#db.sessionBlob.createMany({ data: rows.map((row) => ({ ...row, sessionId })) });
  }

  /** The same, with each content altered. Returns the new hash of each that changed, by its old one. */
  async shareAltered(from: string, sessionId: string, alter: (bytes: Buffer) => Buffer) {
    const renamed = new Map<string, string>();
    const kept: { sessionId: string; hash: string }[] = [];
    for (const { hash } of await this.#db.sessionBlob.findMany({ where: { sessionId: from, isPrivate: false } })) {
      const bytes = (await this.load(from, hash)) ?? Buffer.alloc(0);
      const altered = alter(bytes);
      if (altered.equals(bytes)) kept.push({ sessionId, hash });
      else renamed.set(hash, (await this.save(sessionId, [altered]))[0] as string);
    }
    const saved = new Set(renamed.values());
    await this.#db.sessionBlob.createMany({ data: kept.filter(({ hash }) => !saved.has(hash)) });
    return renamed;
  }

  async removeUnused() {
    await this.#db.blob.deleteMany({ where: { sessions: { none: {} } } });
  }
}
