import { ChildControls } from "../sessions/children/controls.ts";
import { ContextControls } from "../sessions/context/controls.ts";
import { Inspection } from "../sessions/context/inspection.ts";
import { Directory } from "../sessions/directory.ts";
import { createDrive } from "../sessions/drive.ts";
import { createEvals } from "../sessions/evals/evals.ts";
import { Holder } from "../sessions/holder.ts";
import { Files } from "../sessions/ide/files.ts";
import { Workbench } from "../sessions/ide/workbench.ts";
import { Leavers } from "../sessions/ownership/leavers.ts";
import { Transfers } from "../sessions/ownership/transfers.ts";
import type { Parts } from "../sessions/parts.ts";
import { Comments } from "../sessions/review/comments.ts";
import { Decisions } from "../sessions/review/decisions.ts";
import { ReviewReading } from "../sessions/review/reading.ts";
import { SessionSpend } from "../sessions/session-spend.ts";
import { Sessions } from "../sessions/sessions.ts";
import { ReviewRequests } from "../sessions/sharing/review-requests.ts";
import { Sharing } from "../sessions/sharing/sharing.ts";
import { Exports } from "../sessions/ship/exports.ts";
import { FolderSync } from "../sessions/ship/folder-sync.ts";
import { Shipping } from "../sessions/ship/shipping.ts";
import { SkillControls } from "../sessions/skills/controls.ts";
import { Trajectories } from "../sessions/trajectories/trajectories.ts";
import { Forks } from "../sessions/travel/forks.ts";
import { Imports } from "../sessions/travel/imports.ts";
import { Rewinds } from "../sessions/travel/rewinds.ts";
import { Viewing } from "../sessions/viewing.ts";
import { Inventory } from "../sessions/workspaces/inventory.ts";
import { Retention } from "../sessions/workspaces/retention.ts";

/** All that a person can do with a session, by subject. The `holder` keeps those that are open. */
export function createSessions(parts: Parts) {
  const holder = new Holder(parts);
  const directory = new Directory(parts);
  const drive = createDrive(holder, directory);
  const sessions = new Sessions(parts, holder, directory, drive);
  const sharing = new Sharing(parts, directory);
  const inspection = new Inspection(parts, directory);
  const transfers = new Transfers(parts, holder, directory);
  return {
    ...{ holder, directory, sessions, sharing, inspection },
    transfers,
    leavers: new Leavers(parts, sessions, transfers),
    evals: createEvals({ ...parts, sessions, holder, directory, drive }),
    reviewRequests: new ReviewRequests(parts, holder, directory, sharing),
    childControls: new ChildControls(parts, drive),
    skillControls: new SkillControls(parts, drive, inspection),
    contextControls: new ContextControls(parts, drive),
    sessionSpend: new SessionSpend(parts),
    viewing: new Viewing(parts, directory),
    trajectories: new Trajectories(parts, directory),
    review: new ReviewReading(parts, directory),
    decisions: new Decisions(parts, drive),
    comments: new Comments(parts, directory, drive),
    rewinds: new Rewinds(parts, directory, drive),
    forks: new Forks(parts, holder, directory, sessions),
    imports: new Imports(parts, holder, directory),
    shipping: new Shipping(parts, directory, drive),
    exports: new Exports(parts, holder, directory, drive),
    folderSync: new FolderSync(parts, drive),
    inventory: new Inventory(parts, holder),
    retention: new Retention(parts, holder, drive),
    files: new Files(drive),
    workbench: new Workbench(parts, holder, directory, drive),
  };
}
