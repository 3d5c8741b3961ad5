import { Readable } from "node:stream";
import { CallError } from "../../sandbox/channel.ts";
import type { Project, Projects } from "../projects/projects.ts";
import { explainCloneFailure } from "../projects/repository.ts";
import type { Database } from "../store/database.ts";
import { targetOf } from "../workspace/egress/rules.ts";
import type { Calls } from "../workspace/sandbox.ts";
import { readNetChanges } from "./changes/net-changes.ts";
import type { HostRequests } from "./host-requests.ts";
import type { Blobs } from "./log/blobs.ts";
import type { Draft, SessionLog } from "./log/session-log.ts";

/** A large repository on a slow line. */
const DEADLINE_MS = 30 * 60_000;

function rebuilt(movedTo: string | undefined) {
  const what = "the workspace was rebuilt from the project and this session's recorded changes";
  return movedTo
    ? `The sandbox's checkpoints were lost, so ${what}. What it held before, ignored files and commits included, is now in ${movedTo}.`
    : `The sandbox's files were lost, so ${what}. Ignored files, installed packages and commits made here are gone.`;
}

type Context = {
  sessionId: string;
  project: Project;
  log: SessionLog;
  hosts: HostRequests;
  parts: { db: Database; blobs: Blobs; projects: Projects };
  onStage(stage: string): void;
  signal: AbortSignal;
};

/**
 * Fills an empty sandbox from the project and takes the first checkpoint. If the session has had a workspace before,
 * its volume is gone or damaged, and the changes in the log are laid over the fresh copy.
 */
export async function setUpWorkspace(sandbox: Calls, context: Context) {
  const { log, onStage, signal } = context;
  const isRebuild = !!log.state.workspace;
  const movedTo = isRebuild ? (await sandbox.call("workspace.setAside", {})).movedTo : undefined;
  const commit = await fetchProject(sandbox, context);
  signal.throwIfAborted();
  if (isRebuild) await restoreChanges(sandbox, context);

  onStage("Taking the first checkpoint");
  const { tree, leftOut, leftOutCount } = await sandbox.call(
    "checkpoint.take",
    { force: true },
    { signal, deadlineMs: DEADLINE_MS },
  );
  const drafts: Draft[] = [{ type: "workspace.created", tree, commit, leftOut, leftOutCount }];
  await log.append(
    "system",
    isRebuild ? [...drafts, { type: "notice.added", about: "sandbox", text: rebuilt(movedTo) }] : drafts,
  );
}

/** Returns the commit that was cloned. */
async function fetchProject(sandbox: Calls, { project, log, hosts, parts, onStage, signal }: Context) {
  const { source } = project;
  if (source.kind !== "git") {
    onStage("Copying the project");
    const initGit = source.kind === "empty" || source.kind === "demo";
    const input = Readable.from(withProgress(parts.projects.files(project), onStage), { objectMode: false });
    await sandbox.call("workspace.unpack", { initGit }, { input, signal, deadlineMs: DEADLINE_MS });
    return undefined;
  }

  const { url, branch } = source;
  const title = `Cloning ${url}`;
  const onData = (chunk: Buffer) =>
    onStage(
      `${title}\n${chunk
        .toString()
        .trim()
        .split(/[\r\n]/)
        .at(-1)
        ?.slice(0, 200)}`,
    );
  onStage(title);
  hosts.cloningFrom = targetOf(new URL(url));
  try {
    const params = { url, branch, commit: log.state.workspace?.commit };
    return (await sandbox.call("workspace.clone", params, { signal, onData, deadlineMs: DEADLINE_MS })).commit;
  } catch (error) {
    throw error instanceof CallError ? explainCloneFailure(url, error) : error;
  } finally {
    hosts.cloningFrom = undefined;
  }
}

async function* withProgress(archive: Readable, onStage: (stage: string) => void) {
  let bytes = 0;
  for await (const chunk of archive as AsyncIterable<Buffer>) {
    const before = bytes >>> 20;
    bytes += chunk.length;
    if (bytes >>> 20 !== before) onStage(`Copying the project\n${Math.floor(bytes / 2 ** 20)} MB`);
    yield chunk;
  }
}

async function restoreChanges(sandbox: Calls, { sessionId, parts, onStage, signal }: Context) {
  onStage("Restoring this session's changes");
  const { files } = await readNetChanges(parts.db, sessionId);
  for (const { path, after } of files.sort((a, b) => Number(!!a.after) - Number(!!b.after))) {
    const input = (after && (await parts.blobs.load(sessionId, after.hash))) ?? Buffer.alloc(0);
    await sandbox.call("file.restore", { path, mode: after?.mode ?? null }, { input, signal });
  }
}
