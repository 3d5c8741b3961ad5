import type { Audit } from "../accounts/audit.ts";
import type { Models } from "../models/models.ts";
import type { Profiles } from "../profiles/profiles.ts";
import type { Projects } from "../projects/projects.ts";
import type { Database } from "../store/database.ts";
import type { Secrets } from "../store/secrets.ts";
import type { ChatPosts } from "./schedule.ts";

export type ScheduleParts = {
  db: Database;
  audit: Audit;
  secrets: Secrets;
  projects: Projects;
  profiles: Profiles;
  models: Models;
  chatPosts: ChatPosts;
  now(): Date;
  /** Tells the owner's open pages. */
  onChange(schedule: { id: string; ownerId: string }): void;
};
