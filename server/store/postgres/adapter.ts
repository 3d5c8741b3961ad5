import { PrismaPg } from "@prisma/adapter-pg";
import type { Pool } from "pg";
import { beginInTurn, queue } from "../queue.ts";
import { ALONE, BETWEEN_TRANSACTIONS, evictingStalled, LIMITS } from "./locks.ts";
import { storable } from "./text.ts";

type Connection = Awaited<ReturnType<PrismaPg["connect"]>>;
type Transaction = Awaited<ReturnType<Connection["startTransaction"]>>;
type Query = Parameters<Connection["queryRaw"]>[0];
type Queryable = Pick<Connection, "queryRaw" | "executeRaw">;

const plain = (sql: string): Query => ({ sql, args: [], argTypes: [] });

/**
 * Makes PostgreSQL keep the promises that the queries rely on with SQLite: a transaction is alone, and a process's
 * writes take place in their order. So a process waits for the lock only once at a time, and one that is paused
 * holds the others up only once.
 */
export class QueuedPostgres extends PrismaPg {
  readonly #pool: Pool;

  constructor(pool: Pool) {
    super(pool);
    this.#pool = pool;
  }

  override async connect() {
    const connection = await super.connect();
    const start = connection.startTransaction.bind(connection);
    const takeTurn = queue();

    const begin = async (lock: string) => {
      const transaction = await beginInTurn(takeTurn, start);
      try {
        await evictingStalled(this.#pool, transaction.executeRaw(plain(`${LIMITS}; ${lock}`)));
      } catch (error) {
        await abandon(transaction);
        throw error;
      }
      return translating(transaction);
    };

    const write = async <Result>(run: (transaction: Transaction) => Promise<Result>) => {
      const transaction = await begin(BETWEEN_TRANSACTIONS);
      let result: Result;
      try {
        result = await evictingStalled(this.#pool, run(transaction));
        await transaction.executeRaw(plain("COMMIT"));
      } catch (error) {
        await abandon(transaction);
        throw error;
      }
      await transaction.commit();
      return result;
    };

    const read = connection.queryRaw.bind(connection);
    connection.queryRaw = (query) =>
      /^\s*SELECT\b/i.test(query.sql) ? read(translated(query)) : write((one) => one.queryRaw(query));
    connection.executeRaw = (query) => write((one) => one.executeRaw(query));
    connection.startTransaction = () => begin(ALONE);
    return connection;
  }
}

/** The adapter's own `rollback` only gives the connection back. */
async function abandon(transaction: Transaction) {
  await transaction.executeRaw(plain("ROLLBACK")).catch(() => {});
  await transaction.rollback();
}

function translating<One extends Queryable>(one: One): One {
  const [query, execute] = [one.queryRaw.bind(one), one.executeRaw.bind(one)];
  one.queryRaw = (given) => query(translated(given));
  one.executeRaw = (given) => execute(translated(given));
  return one;
}

/** As on SQLite, `contains` and its kin ignore the case of ASCII letters, and take a backslash for itself. */
function translated({ sql, args, argTypes }: Query): Query {
  return { sql: sql.replace(/ LIKE (\([^()]*\)|\$\d+)/g, " ILIKE $1 ESCAPE ''"), args: args.map(storable), argTypes };
}
