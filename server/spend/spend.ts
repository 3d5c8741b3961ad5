import { z } from "zod";
import { type Actor, may } from "../accounts/access.ts";
import type { Usage } from "../models/model.ts";
import type { Database } from "../store/database.ts";
import type { Settings } from "../store/settings.ts";
import { type Caps, capReached, type Gap, isCapped, type Totals } from "./caps.ts";
import type { Price } from "./prices.ts";

/** Whose reply it was. Days and months are UTC's. */
type Spender = { userId: string; sessionId: string; projectId: string };

export const periodSchema = z.object({ from: z.iso.date("Choose a first day."), to: z.iso.date("Choose a last day.") });

const SUMS = {
  steps: true,
  input: true,
  cachedInput: true,
  output: true,
  cost: true,
  unpricedSteps: true,
  uncountedSteps: true,
} as const;

export type SpendRow = Awaited<ReturnType<Spend["report"]>>[number];

/** What models have used, by day, person, session and model. It outlasts sessions, so deleting one frees no budget. */
export class Spend {
  readonly #db: Database;
  readonly #settings: Settings;

  constructor(db: Database, settings: Settings) {
    this.#db = db;
    this.#settings = settings;
  }

  async record({ projectId, ...spender }: Spender, model: string, usage: Usage | undefined, wasStopped: boolean) {
    if (!wasStopped) await this.#noteGap(model, !usage ? "tokens" : usage.cost === undefined ? "price" : undefined);
    const key = { ...spender, model, day: today() };
    const { input = 0, cachedInput = 0, output = 0, cost } = usage ?? {};
    const amounts = {
      steps: 1,
      input,
      cachedInput,
      output,
      cost: cost ?? 0,
      unpricedSteps: Number(cost === undefined),
      uncountedSteps: Number(!usage),
    };
    const update = Object.fromEntries(Object.entries(amounts).map(([name, increment]) => [name, { increment }]));
    await this.#db.spend.upsert({
      where: { day_userId_sessionId_model: key },
      create: { ...key, projectId, ...amounts },
      update,
    });
  }

  caps(): Promise<Caps> {
    return this.#settings.get("caps");
  }

  prices(): Promise<Price[]> {
    return this.#settings.get("prices");
  }

  /** Why no further step may be taken, if a cap says so. `hasPrice` says that the model's replies could be priced now. */
  async refusal(spender: Spender, caps: Caps, model: { name: string; hasPrice: boolean }): Promise<string | undefined> {
    const found = (await this.#settings.get("uncounted")).find((one) => one.model === model.name)?.gap;
    const gap = found === "price" && model.hasPrice ? undefined : found;
    for (const scope of ["session", "person", "team"] as const) {
      const reason = isCapped(caps[scope]) && capReached(scope, caps[scope], await this.#totals(scope, spender), gap);
      if (reason) return reason;
    }
    return undefined;
  }

  /** This month so far, beside the caps. The team's total is an admin's to see. */
  async standing(actor: Actor) {
    const spender = { userId: actor.id, sessionId: "" };
    const team = may(actor, "settings.manage") ? await this.#totals("team", spender) : undefined;
    return {
      caps: await this.caps(),
      prices: await this.prices(),
      person: await this.#totals("person", spender),
      team,
    };
  }

  /** Everyone's for an admin, and otherwise the person's own. */
  async report(actor: Actor, { from, to }: z.infer<typeof periodSchema>) {
    const where = { day: { gte: from, lte: to }, userId: may(actor, "settings.manage") ? undefined : actor.id };
    const groups = await this.#db.spend.groupBy({
      by: ["day", "userId", "projectId", "model"],
      where,
      _sum: SUMS,
      orderBy: [{ day: "asc" }, { userId: "asc" }, { projectId: "asc" }, { model: "asc" }],
    });
    const users = new Map((await this.#db.user.findMany()).map((user) => [user.id, user]));
    const projects = await this.#projectNames(actor);
    return groups.map(({ _sum: sums, ...group }) => ({
      ...group,
      person: users.get(group.userId)?.name ?? "",
      email: users.get(group.userId)?.email ?? "",
      project: projects.get(group.projectId)?.name ?? `A deleted project (${group.projectId.slice(0, 4)})`,
      isProjectPrivate: !!projects.get(group.projectId)?.isPrivate,
      ...(Object.fromEntries(Object.entries(sums).map(([name, sum]) => [name, Number(sum)])) as Record<
        keyof typeof SUMS,
        number
      >),
    }));
  }

  async setCaps(caps: Caps) {
    await this.#settings.set("caps", caps);
    await this.#settings.set("uncounted", []);
  }

  /** A private project is named only to its owner, and to those who have a session of their own in it. */
  async #projectNames({ id: ownerId }: Actor) {
    const rows = await this.#db.project.findMany({
      select: {
        id: true,
        name: true,
        ownerId: true,
        isOpen: true,
        sessions: { where: { ownerId }, select: { id: true }, take: 1 },
      },
    });
    return new Map(
      rows.map((row) => {
        const isNamed = row.isOpen || row.ownerId === ownerId || row.sessions.length > 0;
        return [row.id, { name: isNamed ? row.name : "A private project", isPrivate: !isNamed }];
      }),
    );
  }

  async #noteGap(model: string, gap: Gap | undefined) {
    const all = await this.#settings.get("uncounted");
    if (all.find((one) => one.model === model)?.gap === gap) return;
    await this.#settings.set("uncounted", [
      ...all.filter((one) => one.model !== model),
      ...(gap ? [{ model, gap }] : []),
    ]);
  }

  async #totals(scope: keyof Caps, { userId, sessionId }: Omit<Spender, "projectId">): Promise<Totals> {
    const month = { day: { gte: `${today().slice(0, 7)}-01` } };
    const where = { session: { sessionId }, person: { ...month, userId }, team: month }[scope];
    const { _sum: sums } = await this.#db.spend.aggregate({ where, _sum: SUMS });
    return {
      tokens: Number(sums.input) + Number(sums.output),
      cost: sums.cost ?? 0,
      steps: sums.steps ?? 0,
      unpricedSteps: sums.unpricedSteps ?? 0,
    };
  }
}

function today() {
  return new Date().toISOString().slice(0, 10);
}
