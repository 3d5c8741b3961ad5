import { z } from "zod";
import { connectionSchema, endpointSchema } from "../../models/models.ts";
import { MODEL_PRESETS } from "../../models/presets.ts";
import { procedure, router } from "./procedures.ts";

const admin = procedure("settings.manage");
const byId = z.object({ id: z.string() });

export const modelsRouter = router({
  list: procedure("signed-in").query(({ ctx }) => ctx.core.models.list()),
  presets: procedure("signed-in").query(() => MODEL_PRESETS),
  // Mutations, though they change nothing: a query would carry the key in its URL.
  listAt: admin.input(endpointSchema).mutation(({ ctx, input }) => ctx.core.models.listAt(input)),
  test: admin.input(connectionSchema).mutation(({ ctx, input }) => ctx.core.models.test(input)),
  save: admin.input(connectionSchema).mutation(({ ctx, input }) => ctx.core.models.save(input)),
  remove: admin.input(byId).mutation(({ ctx, input }) => ctx.core.models.remove(input.id)),
  makeDefault: admin.input(byId).mutation(({ ctx, input }) => ctx.core.models.makeDefault(input.id)),
});
