import { z } from "zod";

/*
 * The calls that the server makes to the daemon. Results have schemas because the server distrusts them;
 * parameters come from the server and have plain types. The daemon imports only types from here.
 *
 * The daemon makes one call of its own, `proxy`: the bytes of one connection to its loopback HTTP proxy.
 */

export type Params = {
  /** Always first. `confined` keeps the file calls under `root`, for a runtime that has no walls of its own. */
  hello: { root: string; confined: boolean; proxyPort: number };
  /** Empties the workspace and fills it from the tar archive that the server streams. */
  "workspace.unpack": { initGit: boolean };
  /** Empties the workspace and clones into it. Streams git's progress. */
  "workspace.clone": { url: string; branch?: string; commit?: string };
  /** Moves whatever the workspace holds into the home folder. */
  "workspace.setAside": Record<string, never>;
  "workspace.describe": Record<string, never>;
  /** Streams the first `OUTPUT_KEPT_BYTES` of output as they come, and the kept end when the command is over. */
  "shell.run": { command: string; workdir?: string; timeoutMs: number };
  "job.start": { command: string; workdir?: string };
  "job.list": Record<string, never>;
  /** Waits up to `waitMs` for the job to end, then streams its output: all that is kept, or only what is new. */
  "job.read": { id: string; waitMs: number; all: boolean };
  "job.write": { id: string; data: string; close: boolean };
  "job.kill": { id: string };
  /** Streams the file's bytes. */
  "file.read": { path: string };
  /** Writes the streamed bytes in place. With `expectedHash` (SHA-256), refuses a file that holds anything else. */
  "file.write": { path: string; size: number; expectedHash?: string };
  /** Makes a workspace path what a checkpoint recorded: the streamed bytes with this git mode, or absent. */
  "file.restore": { path: string; mode: string | null };
  "search.content": { pattern: string; path: string; glob?: string; limit: number; context: number };
  "search.files": { glob: string; path: string; limit: number };
  /** Without `from` this is a baseline and lists no changes. Unless forced, it is skipped when no file was touched. */
  "checkpoint.take": { from?: string; force: boolean };
  /** Streams the objects as `git cat-file --batch` prints them, cut off at `maxBytes`. */
  "checkpoint.objects": { oids: string[]; maxBytes: number };
};

const nothing = z.object({});
const oid = z.string().regex(/^[0-9a-f]{40}$/);
const count = z.int().nonnegative();
const short = z.string().max(4096);
const job = z.object({
  id: short,
  command: short,
  status: z.enum(["running", "exited", "killed"]),
  exitCode: z.int().nullable(),
  seconds: count,
});
const workspacePath = short.refine(
  (path) => !path.includes("\0") && path.split("/").every((part) => !/^(\.{0,2}|\.git)$/i.test(part)),
  "Not a path inside the workspace",
);
const version = z.object({ oid, mode: z.enum(["100644", "100755", "120000"]) }).nullable();

export const results = {
  hello: z.object({ workspace: short, hasBaseline: z.boolean() }),
  "workspace.unpack": nothing,
  "workspace.clone": z.object({ commit: short.optional() }),
  "workspace.setAside": z.object({ movedTo: short.optional() }),
  "workspace.describe": z.object({
    system: short,
    programs: z.array(short).max(100),
    branch: short.optional(),
    entries: z.array(short).max(100),
    entryCount: count,
  }),
  "shell.run": z.object({
    ending: z.enum(["exited", "timeout", "cancelled"]),
    exitCode: z.int().nullable(),
    /** The current folder, if the command changed it. */
    movedTo: short.optional(),
    omittedBytes: count,
    /** What the command left running, now a background job. */
    leftRunning: job.optional(),
  }),
  "job.start": job,
  "job.list": z.object({ jobs: z.array(job).max(1000) }),
  "job.read": z.object({ job, omittedBytes: count }),
  "job.write": nothing,
  "job.kill": job,
  "file.read": nothing,
  "file.write": nothing,
  "file.restore": nothing,
  "search.content": z.object({
    /** `text` is a window on the line that starts at `column`; `cut` says that the line is longer. */
    lines: z.array(
      z.object({ path: short, line: count, column: count, text: short, cut: z.boolean(), hit: z.boolean() }),
    ),
    more: z.boolean(),
  }),
  "search.files": z.object({ paths: z.array(short), more: z.boolean() }),
  "checkpoint.take": z.object({
    tree: oid,
    changes: z.array(z.object({ path: workspacePath, before: version, after: version })),
    leftOut: z.array(z.object({ path: short, reason: z.enum(["too_large", "too_many", "unreadable"]) })).max(100),
    leftOutCount: count,
  }),
  "checkpoint.objects": nothing,
} satisfies Record<keyof Params, z.ZodType>;

export type Method = keyof Params;
export type Result<M extends Method> = z.infer<(typeof results)[M]>;
export type Job = z.infer<typeof job>;
