import { z } from "zod";
import { fromFile, toFile } from "../../profiles/file.ts";
import { profileSchema } from "../../profiles/profile.ts";
import { procedure, router } from "./procedures.ts";
import { key } from "./session-procedures.ts";

const member = procedure("project.create");

export const profilesRouter = router({
  list: procedure("signed-in").query(({ ctx }) => ctx.core.profiles.list(ctx.actor)),
  save: member
    .input(profileSchema.extend({ id: key.optional(), isTeam: z.boolean() }))
    .mutation(async ({ ctx, input }) => ({ id: await ctx.core.profiles.save(ctx.actor, input) })),
  delete: member
    .input(z.object({ id: key }))
    .mutation(({ ctx, input }) => ctx.core.profiles.delete(ctx.actor, input.id)),
  export: member.input(z.object({ id: key })).query(async ({ ctx: { core, actor }, input }) => {
    const known = await core.redaction.known();
    return toFile(await core.profiles.get(actor, input.id), await core.models.list(), known.text);
  }),
  /** Saves nothing, so that a person sees what a stranger's file asks for before it holds. */
  readFile: member
    .input(z.object({ name: key, text: z.string().max(200_000, "A profile's file can be up to 200,000 characters.") }))
    .mutation(async ({ ctx, input }) => fromFile(input.name, input.text, await ctx.core.models.list())),
});
