import { z } from "zod";
import { retentionDaysSchema } from "../../sessions/workspaces/retention.ts";
import { databaseBytes, diskSpace } from "../../store/figures.ts";
import { diskSettingsSchema, readDiskLimits } from "../../workspace/disk-limits.ts";
import { procedure, router } from "./procedures.ts";
import { key, manage } from "./session-procedures.ts";
import { sharedForm } from "./shared-forms.ts";

const admin = procedure("settings.manage");

export const operationsRouter = router({
  running: admin.query(({ ctx }) => ctx.core.inventory.running(ctx.actor)),
  putToSleep: admin
    .input(z.object({ id: key }))
    .mutation(({ ctx, input }) => ctx.core.inventory.putToSleep(ctx.actor, input.id)),
  disk: admin.query(async ({ ctx: { core, actor } }) => ({
    database: await databaseBytes(core),
    space: await diskSpace(core.home),
    workspaces: await core.inventory.workspaces(actor),
    limits: await readDiskLimits(core),
  })),
  setDiskLimits: sharedForm("settings.manage", async (core) => ({ chosen: (await readDiskLimits(core)).chosen }))
    .input(diskSettingsSchema)
    .mutation(({ ctx, input: { loaded: _, ...limits } }) => ctx.core.inventory.setDiskLimits(ctx.actor, limits)),

  retention: admin.query(async ({ ctx }) => ({ days: await ctx.core.settings.get("retentionDays") })),
  setRetention: sharedForm("settings.manage", async ({ settings }) => ({ days: await settings.get("retentionDays") }))
    .input(z.object({ days: retentionDaysSchema }))
    .mutation(({ ctx, input }) => ctx.core.retention.setDays(ctx.actor, input.days)),
  warnings: procedure("signed-in").query(({ ctx }) => ctx.core.retention.warnings(ctx.actor)),
  keep: manage.mutation(({ ctx, input }) => ctx.core.retention.keep(ctx.actor, input.id)),
});
