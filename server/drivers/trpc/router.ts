import { accountRouter } from "./account.ts";
import { modelsRouter } from "./models.ts";
import { router } from "./procedures.ts";
import { projectsRouter } from "./projects.ts";
import { sandboxRouter } from "./sandbox.ts";
import { sessionsRouter } from "./sessions.ts";

export const appRouter = router({
  account: accountRouter,
  models: modelsRouter,
  projects: projectsRouter,
  sandbox: sandboxRouter,
  sessions: sessionsRouter,
});

export type AppRouter = typeof appRouter;
