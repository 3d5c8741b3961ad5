import { Pairings } from "../chat/pairings.ts";
import { ChatPlatforms } from "../chat/platforms.ts";
import { ChatPosts } from "../chat/posts.ts";
import { Revision } from "../cluster/revision.ts";
import { demoModel } from "../demo/demo-model.ts";
import { openPlatform } from "../drivers/chat/platforms/open.ts";
import { Breakers } from "../extensions/breakers.ts";
import { createMcp } from "../extensions/mcp/mcp.ts";
import { McpServers } from "../extensions/mcp/servers.ts";
import { OutsideAgents } from "../extensions/outside-agents.ts";
import { Plugins } from "../extensions/plugins/plugins.ts";
import { ArchiveProvider } from "../memory/archive.ts";
import { builtInProvider } from "../memory/built-in.ts";
import { Memories } from "../memory/memories.ts";
import { MemoryProviders } from "../memory/providers.ts";
import { Models } from "../models/models.ts";
import { Profiles } from "../profiles/profiles.ts";
import { GitTokens } from "../projects/git-tokens.ts";
import { Projects } from "../projects/projects.ts";
import { webhookSecretsOf } from "../schedules/secrets.ts";
import { SessionPlugins } from "../sessions/plugins/session-plugins.ts";
import { Redaction } from "../sessions/sharing/redaction.ts";
import { Variables } from "../skills/variables.ts";
import { Spend } from "../spend/spend.ts";
import { WebSearch } from "../web/web-search.ts";
import { Slots } from "../workspace/slots.ts";
import type { Ground } from "./ground.ts";
import { createRuntimes } from "./runtimes.ts";
import { createSkills } from "./skills.ts";

export type Features = ReturnType<typeof createFeatures>;

/** The parts that need no open session. */
export function createFeatures(ground: Ground) {
  const { environment, home, logger, secrets, db, settings, peers, storedFiles, duties, audit, rights } = ground;
  const accounts = { db, audit, rights };

  const runtimes = createRuntimes(ground);
  const models = new Models({ db, secrets, settings, environment, demo: demoModel });
  const gitTokens = new GitTokens({ ...accounts, settings, secrets });
  const projects = new Projects({ ...accounts, secrets, storedFiles, gitTokens, home });
  const profiles = new Profiles(accounts);

  const variables = new Variables(db, secrets);
  const breakers = new Breakers();
  const plugins = new Plugins({ db, secrets, breakers, logger, storedFiles, peers, home });
  const sessionPlugins = new SessionPlugins(plugins);

  const outsideAgents = new OutsideAgents({ settings, secrets, audit });
  const webSearch = new WebSearch({ settings, secrets, audit });
  const mcpServers = new McpServers({ ...accounts, settings, secrets, profiles });
  const chatPlatforms = new ChatPlatforms({ ...accounts, secrets, plugins, peers, open: openPlatform });
  const redaction = new Redaction({
    db,
    secrets,
    rights,
    chatPlatforms,
    webhookSecrets: (ownerId) => webhookSecretsOf(db, secrets, ownerId),
    projects,
    models,
    gitTokens,
    plugins,
    variables,
    outsideAgents,
    webSearch,
    mcpServers,
  });
  secrets.onStored = () => redaction.keepCurrent();

  const memories = new Memories(db, settings);
  const memoryProviders = createMemoryProviders(memories, sessionPlugins, ground);

  const known = async () => (await redaction.known()).text;
  const revision = new Revision(peers, "skills");
  const skills = createSkills({ db, audit, settings, variables, gitTokens, profiles, logger, known, revision });

  const pairings = new Pairings({ ...accounts, projects, profiles });
  const chatPosts = new ChatPosts({ pairings, platforms: chatPlatforms, known });

  const [slots, spend] = [new Slots(settings), new Spend(db, settings)];
  const mcp = createMcp({
    ...{ db, secrets, settings, audit, runtimes, slots, breakers, peers, duties },
    servers: mcpServers,
  });

  return {
    ...{ runtimes, slots, models, spend, projects, gitTokens, redaction, profiles, memories, memoryProviders, skills },
    ...{ breakers, plugins, sessionPlugins, mcp, outsideAgents, webSearch, chatPlatforms, pairings, chatPosts },
  };
}

function createMemoryProviders(memories: Memories, plugins: SessionPlugins, { logger }: Ground) {
  const providers = new MemoryProviders((provider, err) => logger.warn({ err, provider }, "A memory provider failed"));
  for (const provider of [builtInProvider(memories), new ArchiveProvider(memories)]) providers.add(provider);
  providers.addChanging(() => plugins.memoryProviders);
  memories.onWrite = (change) => providers.tell((provider) => provider.onWrite?.(change));
  return providers;
}
