import { may } from "../../accounts/access.ts";
import { firstAdminSchema } from "../../accounts/users.ts";
import { publicProcedure, router } from "./procedures.ts";

export const accountRouter = router({
  /** `may` hides what the server would refuse anyway. */
  status: publicProcedure.query(async ({ ctx: { core, actor } }) => ({
    needsSetup: !actor && !!(await core.users.setupToken()),
    user: actor
      ? {
          ...actor,
          may: { manageSettings: may(actor, "settings.manage"), copyFolder: may(actor, "project.copyFolder") },
        }
      : null,
  })),

  checkSetupLink: publicProcedure
    .input(firstAdminSchema.pick({ token: true }))
    .query(({ ctx, input }) => ctx.core.users.isSetupToken(input.token)),

  createFirstAdmin: publicProcedure
    .input(firstAdminSchema)
    .mutation(({ ctx, input }) => ctx.core.users.createFirstAdmin(input)),
});
