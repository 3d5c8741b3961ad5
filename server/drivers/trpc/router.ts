import { accountRouter } from "./account.ts";
import { approvalsRouter } from "./approvals.ts";
import { chatRouter } from "./chat.ts";
import { childrenRouter } from "./children.ts";
import { contextRouter } from "./context.ts";
import { evalsRouter } from "./evals.ts";
import { filesRouter } from "./files.ts";
import { folderRouter } from "./folder.ts";
import { gitHostsRouter } from "./git-hosts.ts";
import { mcpRouter } from "./mcp.ts";
import { memoryRouter } from "./memory.ts";
import { modelsRouter } from "./models.ts";
import { operationsRouter } from "./operations.ts";
import { outsideAgentsRouter } from "./outside-agents.ts";
import { pluginsRouter } from "./plugins.ts";
import { router } from "./procedures.ts";
import { profilesRouter } from "./profiles.ts";
import { projectsRouter } from "./projects.ts";
import { reviewRouter } from "./review.ts";
import { sandboxRouter } from "./sandbox.ts";
import { schedulesRouter } from "./schedules.ts";
import { searchRouter } from "./search.ts";
import { secondFactorsRouter } from "./second-factors.ts";
import { sessionSkillsRouter } from "./session-skills.ts";
import { sessionsRouter } from "./sessions.ts";
import { sharingRouter } from "./sharing.ts";
import { shipRouter } from "./ship.ts";
import { skillsRouter } from "./skills.ts";
import { spendRouter } from "./spend.ts";
import { teamRouter } from "./team.ts";
import { travelRouter } from "./travel.ts";
import { webRouter } from "./web.ts";
import { workbenchRouter } from "./workbench.ts";

export const appRouter = router({
  account: accountRouter,
  secondFactors: secondFactorsRouter,
  approvals: approvalsRouter,
  context: contextRouter,
  memory: memoryRouter,
  profiles: profilesRouter,
  skills: skillsRouter,
  sessionSkills: sessionSkillsRouter,
  chat: chatRouter,
  children: childrenRouter,
  outsideAgents: outsideAgentsRouter,
  mcp: mcpRouter,
  models: modelsRouter,
  operations: operationsRouter,
  plugins: pluginsRouter,
  projects: projectsRouter,
  sandbox: sandboxRouter,
  web: webRouter,
  schedules: schedulesRouter,
  evals: evalsRouter,
  sessions: sessionsRouter,
  search: searchRouter,
  review: reviewRouter,
  travel: travelRouter,
  ship: shipRouter,
  files: filesRouter,
  folder: folderRouter,
  workbench: workbenchRouter,
  sharing: sharingRouter,
  spend: spendRouter,
  team: teamRouter,
  gitHosts: gitHostsRouter,
});

export type AppRouter = typeof appRouter;
