import { z } from "zod";
import { capsSchema } from "../../spend/caps.ts";
import { priceSchema } from "../../spend/prices.ts";
import { periodSchema } from "../../spend/spend.ts";
import { procedure, router } from "./procedures.ts";

export const spendRouter = router({
  report: procedure("signed-in")
    .input(periodSchema)
    .query(({ ctx, input }) => ctx.core.spend.report(ctx.actor, input)),
  standing: procedure("signed-in").query(({ ctx }) => ctx.core.spend.standing(ctx.actor)),
  /** Without `price`, the model's is unknown again. */
  setPrice: procedure("settings.manage")
    .input(z.object({ model: z.string().min(1).max(300), price: priceSchema.optional() }))
    .mutation(async ({ ctx: { core, actor }, input: { model, price } }) => {
      const others = (await core.spend.prices()).filter((one) => one.model !== model);
      await core.settings.set("prices", price ? [...others, { model, ...price }] : others);
      const words = price ? `$${price.input} in and $${price.output} out for a million tokens` : "unknown";
      await core.audit.record(actor.id, "setting", `Set the price of ${model} to ${words}`);
    }),
  setCaps: procedure("settings.manage")
    .input(capsSchema)
    .mutation(async ({ ctx: { core, actor }, input }) => {
      await core.spend.setCaps(input);
      const words = Object.entries(input).map(
        ([scope, { cost, tokens }]) =>
          `${scope} ${cost === undefined ? "any cost" : `$${cost}`} and ${tokens ?? "any"} tokens`,
      );
      await core.audit.record(actor.id, "setting", `Set the caps: ${words.join("; ")}`);
    }),
});
