import { z } from "zod";
import { privateRuleSchema } from "../../workspace/egress/rules.ts";
import { RUNTIME_NAMES } from "../../workspace/runtimes/runtime.ts";
import { procedure, router } from "./procedures.ts";

const admin = procedure("settings.manage");

export const sandboxRouter = router({
  runtimes: procedure("signed-in").query(({ ctx }) => ctx.core.runtimes.report()),

  /** null picks the best runtime that isolates. */
  chooseRuntime: admin
    .input(z.object({ name: z.enum(RUNTIME_NAMES).nullable() }))
    .mutation(({ ctx, input }) => ctx.core.runtimes.choose(input.name)),

  privateAddresses: admin.query(({ ctx }) => ctx.core.settings.get("privateAddresses")),

  listPrivateAddress: admin
    .input(z.object({ entry: privateRuleSchema, listed: z.boolean() }))
    .mutation(async ({ ctx: { core }, input: { entry, listed } }) => {
      const others = (await core.settings.get("privateAddresses")).filter((one) => one !== entry);
      await core.settings.set("privateAddresses", listed ? [...others, entry] : others);
    }),
});
