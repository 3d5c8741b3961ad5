import { existsSync } from "node:fs";
import { join } from "node:path";
import { CallError, type Incoming } from "../../channel.ts";
import { MAX_CHECKPOINT_FILES, MAX_KEPT_BYTES } from "../../limits.ts";
import type { Params, Result } from "../../protocol.ts";
import { Store } from "../checkpoints/store.ts";
import type { Layout } from "../layout.ts";
import { git, splitNul, storeEnv } from "./git.ts";
import { commitOf, type Git, joinNul, repositoryGit, withScratchTree } from "./repository.ts";

/* The base branch, as versions of files in the checkpoint store. From there they reach the log like any others. */

type Changes = Result<"repo.fetchBase">["changes"];
type Version = NonNullable<Changes[number]["after"]>;

const USUAL_BASES = ["origin/HEAD", "origin/main", "origin/master", "main", "master", "HEAD"];

/** What has changed on the remote's branch since the commit `from`. */
export async function fetchBase(
  layout: Layout,
  { url, branch, from }: Params["repo.fetchBase"],
  { signal }: Incoming,
): Promise<Result<"repo.fetchBase">> {
  const run = repositoryGit(layout, signal);
  const ref = `refs/remotes/origin/${branch}`;
  await run(["fetch", "--quiet", "--no-tags", "--no-recurse-submodules", url, `+refs/heads/${branch}:${ref}`]);
  const commit = (await commitOf(run, ref)) as string;
  const listing = from ? ["diff-tree", "--no-renames", from] : ["ls-tree"];
  const paths = splitNul(await run([...listing, commit, "-r", "-z", "--name-only"]));
  const before = await versionsAt(layout, run, from, paths);
  return { commit, changes: pair(paths, before, await versionsAt(layout, run, commit, paths)) };
}

/** How the checkpoint `tree` differs from the commit where the workspace's branch left the usual base. */
export async function measureBase(
  layout: Layout,
  { tree, commit: given }: Params["repo.measureBase"],
): Promise<Result<"repo.measureBase">> {
  const run = repositoryGit(layout);
  for (const name of given ? [given] : USUAL_BASES) {
    const commit = given ?? (await run(["merge-base", name, "HEAD"]).catch(() => "")).trim();
    if (!commit) continue;
    const changed = await run(["diff", "--name-only", "-z", "--no-renames", "--ignore-submodules", commit, "--"]);
    const paths = splitNul(changed + (await run(["ls-files", "-z", "--others", "--exclude-standard"])));
    const store = new Store(layout);
    const recorded = await store.versionsIn(store.load(tree).tree);
    // A file that is there and that no checkpoint holds would pass for a deleted one.
    const isUnrecorded = (path: string) => !recorded.has(path) && existsSync(join(layout.workspace, path));
    const wanted = [...new Set(paths)].filter((path) => !isUnrecorded(path));
    const branch = (await run(["rev-parse", "--abbrev-ref", name])).trim();
    return { branch, changes: pair(wanted, await versionsAt(layout, run, commit, wanted), recorded) };
  }
  throw new CallError("invalid", "The workspace is not a git repository with a commit, so it has no base branch");
}

export async function versionsInCommit(
  layout: Layout,
  { commit, paths }: Params["repo.versions"],
): Promise<Result<"repo.versions">> {
  const versions = await versionsAt(layout, repositoryGit(layout), commit, paths);
  return { changes: pair(paths, new Map(), versions) };
}

/** The files as a checkout would write them, line endings and all. */
async function versionsAt(layout: Layout, run: Git, commit: string | undefined, paths: string[]) {
  if (paths.length > MAX_CHECKPOINT_FILES)
    throw new CallError("too_large", `Over ${MAX_CHECKPOINT_FILES} files differ from the base branch`);
  if (!commit) return new Map<string, Version & { size: number }>();
  return withScratchTree(layout, async (env) => {
    await run(["read-tree", commit], { env });
    const staged = splitNul(await run(["ls-files", "-z", "--stage"], { env }));
    const files = new Set(staged.filter((row) => !row.startsWith("160000")).map(pathIn));
    const input = joinNul(paths.filter((path) => files.has(path)));
    await run(["checkout-index", "-z", "--stdin"], { env, input });
    const cwd = env.GIT_WORK_TREE;
    const store = { cwd, env: { ...storeEnv(layout, cwd), GIT_INDEX_FILE: `${env.GIT_INDEX_FILE}-store` } };
    await git(["update-index", "--add", "-z", "--stdin"], { ...store, input });
    return new Store(layout).versionsIn((await git(["write-tree"], store)).trim());
  });
}

/** Files that are too large for a checkpoint are left out here too. */
function pair(paths: string[], ...[before, after]: Map<string, Version & { size: number }>[]): Changes {
  return paths
    .map((path) => ({ path, before: before?.get(path) ?? null, after: after?.get(path) ?? null }))
    .filter((change) => [change.before, change.after].every((side) => (side?.size ?? 0) <= MAX_KEPT_BYTES))
    .filter((change) => change.before?.oid !== change.after?.oid || change.before?.mode !== change.after?.mode);
}

function pathIn(row: string) {
  return row.slice(row.indexOf("\t") + 1);
}
