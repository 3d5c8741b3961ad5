import { join } from "node:path";
import { engineOf } from "../context/compaction/engine.ts";
import { DEFAULT_STAGES } from "../context/compaction/stages.ts";
import { Schedules } from "../schedules/schedules.ts";
import { Activity, logActivity } from "../sessions/activity.ts";
import { Diffs } from "../sessions/changes/diffs.ts";
import { Records } from "../sessions/changes/records.ts";
import { Feed } from "../sessions/feed.ts";
import { Blobs } from "../sessions/log/blobs.ts";
import { Leases } from "../sessions/log/leases.ts";
import { mcpSource } from "../sessions/mcp/source.ts";
import type { Parts } from "../sessions/parts.ts";
import { PostgresIndex } from "../sessions/search/postgres-index.ts";
import { Search } from "../sessions/search/search.ts";
import { SqliteIndex } from "../sessions/search/sqlite-index.ts";
import { Uploads } from "../sessions/uploads.ts";
import { CapBlocks } from "../spend/blocks.ts";
import { BUILT_IN_TOOLS } from "../tools/built-in.ts";
import { ToolRegistry } from "../tools/registry.ts";
import { Bookmarks } from "../web/bookmarks.ts";
import { Reader } from "../web/reader.ts";
import type { Features } from "./features.ts";
import type { Ground } from "./ground.ts";

/** What each open session is handed. */
export function createParts(ground: Ground, features: Features): Parts {
  const { environment, now, home, logger, secrets, store, db, settings, storedFiles, audit, rights } = ground;
  const { runtimes, slots, models, spend, projects, gitTokens, redaction, profiles, memories } = features;
  const { memoryProviders, skills, breakers, sessionPlugins, mcp, outsideAgents, webSearch, chatPosts } = features;
  const [blobs, feed] = [new Blobs(db), new Feed(db)];
  const index = store.pool ? new PostgresIndex(store.pool) : new SqliteIndex(join(home, "search.db"));
  const activity = new Activity();
  logActivity(activity, logger);
  return {
    ...{ now, home, logger, db, settings, audit, rights, blobs, feed, activity },
    ...{ runtimes, slots, models, spend, projects, gitTokens, redaction, profiles, memories },
    ...{ memoryProviders, skills, breakers, outsideAgents, chatPosts },
    uploads: new Uploads(storedFiles, blobs),
    search: new Search({ db, redaction, logger, index }),
    schedules: new Schedules({
      ...{ db, audit, secrets, projects, profiles, models, chatPosts, now },
      onChange: (schedule) => feed.listChanged(schedule),
    }),
    capBlocks: new CapBlocks({ db, settings, spend, onChange: (ownerId) => feed.listChanged({ id: "", ownerId }) }),
    reviews: { areOn: false },
    records: new Records(db),
    diffs: new Diffs(blobs),
    appendEvents: store.appendEvents,
    leases: new Leases(db),
    tools: new ToolRegistry(BUILT_IN_TOOLS),
    plugins: sessionPlugins,
    toolSources: [sessionPlugins, mcpSource(mcp, { db, projects, rights, logger })],
    web: { search: webSearch, reader: new Reader(), bookmarks: new Bookmarks() },
    contextEngine: engineOf(DEFAULT_STAGES),
    defaultMode: environment.STOA_APPROVAL_MODE,
    stepBudget: environment.STOA_STEP_BUDGET,
    idleMs: environment.STOA_SANDBOX_IDLE * 1000,
  };
}
