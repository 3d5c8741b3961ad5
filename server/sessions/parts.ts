import type { Logger } from "pino";
import type { Audit } from "../accounts/audit.ts";
import type { Rights } from "../accounts/rights.ts";
import type { Models } from "../models/models.ts";
import type { GitTokens } from "../projects/git-tokens.ts";
import type { Projects } from "../projects/projects.ts";
import type { Spend } from "../spend/spend.ts";
import type { AppendEvents } from "../store/append-events.ts";
import type { Database } from "../store/database.ts";
import type { Settings } from "../store/settings.ts";
import type { ToolRegistry } from "../tools/registry.ts";
import type { Runtimes } from "../workspace/runtimes/runtimes.ts";
import type { Slots } from "../workspace/slots.ts";
import type { Diffs } from "./changes/diffs.ts";
import type { Records } from "./changes/records.ts";
import type { Feed } from "./feed.ts";
import type { Blobs } from "./log/blobs.ts";
import type { Leases } from "./log/leases.ts";
import type { Redaction } from "./sharing/redaction.ts";
import type { Uploads } from "./uploads.ts";

/** What sessions are built from. main.ts constructs each once. */
export type Parts = {
  db: Database;
  appendEvents: AppendEvents;
  settings: Settings;
  blobs: Blobs;
  leases: Leases;
  feed: Feed;
  records: Records;
  diffs: Diffs;
  uploads: Uploads;
  gitTokens: GitTokens;
  models: Models;
  projects: Projects;
  runtimes: Runtimes;
  slots: Slots;
  spend: Spend;
  audit: Audit;
  rights: Rights;
  redaction: Redaction;
  tools: ToolRegistry;
  logger: Logger;
  home: string;
  stepBudget: number;
  idleMs: number;
};

export type SessionRow = { id: string; ownerId: string; projectId: string; runtime: string };
