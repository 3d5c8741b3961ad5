import { type Exit, exit } from "../../agent/exit.ts";
import type { ModelInfo, Reply } from "../../models/model.ts";
import { isCapped } from "../../spend/caps.ts";
import { type Price, priced } from "../../spend/prices.ts";
import type { OpenSession } from "../open-session.ts";
import type { Parts } from "../parts.ts";

/** Counts one turn's replies against whoever sent the latest message, and says when a cap ends it. */
export class Meter {
  readonly #session: OpenSession;
  readonly #parts: Parts;
  #last: Pick<Reply, "usage"> | undefined;
  #recorded: Promise<unknown> = Promise.resolve();
  #price: Price | undefined;

  constructor(session: OpenSession, parts: Parts) {
    this.#session = session;
    this.#parts = parts;
  }

  /** Resolves when all that has been counted is stored. */
  get settled() {
    return this.#recorded;
  }

  /** Asked before each step, so a cap can be passed by one reply in each running session. */
  async stopReason(model: ModelInfo): Promise<Exit | undefined> {
    const { spend } = this.#parts;
    if (model.scripted) return undefined;
    const [caps, prices] = await Promise.all([spend.caps(), spend.prices()]);
    this.#price = prices.find((price) => price.model === model.name);
    if (!Object.values(caps).some(isCapped)) return undefined;
    await this.#recorded;
    const refusal = await spend.refusal(this.#spender, caps, this.#last && { usage: this.#last.usage });
    return refusal ? exit("spend_cap", refusal) : undefined;
  }

  /** Returns the reply with its cost, if that can be known. The count is stored while the step's calls run. */
  count(model: ModelInfo, reply: Reply): Reply {
    if (model.scripted) return reply;
    const [spender, usage] = [this.#spender, reply.usage && priced(reply.usage, this.#price)];
    this.#last = { usage };
    this.#recorded = this.#recorded
      .then(() => this.#parts.spend.record(spender, model.name, usage))
      .catch((err) => this.#parts.logger.error({ err }, "A reply's spend could not be recorded"));
    return { ...reply, usage };
  }

  get #spender() {
    const { row, log } = this.#session;
    return { userId: log.state.driver ?? row.ownerId, sessionId: row.id, projectId: row.projectId };
  }
}
