import { join } from "node:path";
import { CallError, type Incoming } from "../../channel.ts";
import type { Params, Replacement, Result } from "../../protocol.ts";
import { receiveFiles } from "../file-stream.ts";
import type { Layout } from "../layout.ts";
import { splitNul } from "./git.ts";
import { commitOf, type Git, isAncestor, joinNul, repositoryGit, withScratchTree } from "./repository.ts";

/** Keeps the latest shipped commit alive, whatever happens to the branches. */
const SHIPPED = "refs/stoa/shipped";

/**
 * Commits the base's tree with the streamed files laid over it. Neither the work tree nor any commit that the agent
 * has made plays a part, so nothing unaccepted can get in.
 */
export async function commitFiles(
  layout: Layout,
  { base, previous, branch, message, author, listBytes }: Params["repo.commit"],
  call: Incoming,
): Promise<Result<"repo.commit">> {
  const run = repositoryGit(layout);
  if (base && !(await commitOf(run, base)))
    throw new CallError("git", "The workspace's repository no longer has the commit that this session started from");
  const last = previous && (await commitOf(run, previous));
  const parents = [last, last && base && (await isAncestor(run, base, last)) ? undefined : base].flatMap(
    (one) => one || [],
  );

  const { tree, skipped } = await withScratchTree(layout, async (env) => {
    await run(["read-tree", base ?? "--empty"], { env });
    const files = await receiveFiles(listBytes, call, ({ path }) => join(env.GIT_WORK_TREE, path));
    const skipped = await uncommittable(run, env.GIT_INDEX_FILE, files);
    const isSkipped = new Set(skipped.map(({ path }) => path));
    const kept = files.filter(({ path }) => !isSkipped.has(path));
    const update = (flags: string[], present: boolean) =>
      run(["update-index", ...flags, "-z", "--stdin"], {
        env,
        input: joinNul(kept.filter(({ after }) => !!after === present).map(({ path }) => path)),
      });
    await update(["--force-remove"], false);
    await update(["--add", "--replace"], true);
    return { tree: (await run(["write-tree"], { env })).trim(), skipped };
  });
  if (parents.length === 1 && tree === (await run(["rev-parse", `${parents[0]}^{tree}`])).trim()) return { skipped };

  const env = Object.fromEntries(
    ["AUTHOR", "COMMITTER"].flatMap((role) => [
      [`GIT_${role}_NAME`, author.name],
      [`GIT_${role}_EMAIL`, author.email],
    ]),
  );
  const args = ["commit-tree", "--no-gpg-sign", tree, ...parents.flatMap((parent) => ["-p", parent])];
  const commit = (await run(args, { env, input: Buffer.from(`${message}\n`) })).trim();
  await run(["update-ref", SHIPPED, commit]);
  await followWithHead(run, commit, branch);
  return { commit, skipped };
}

export async function pushCommit(layout: Layout, { url, commit, branch }: Params["repo.push"], { signal }: Incoming) {
  await repositoryGit(
    layout,
    signal,
  )(["push", "--no-verify", "--no-follow-tags", url, `${commit}:refs/heads/${branch}`]);
}

/**
 * Lets `git status` in the sandbox agree with what was shipped or merged. If the agent or a person has made commits
 * of their own there, HEAD stays where it is.
 */
export async function followWithHead(run: Git, commit: string, branch?: string) {
  const ref = branch ? `refs/heads/${branch}` : "HEAD";
  for (const name of ["HEAD", ref]) {
    const now = await commitOf(run, name);
    if (now && !(await isAncestor(run, now, commit))) return;
  }
  try {
    await run(["update-ref", ref, commit]);
    if (branch) await run(["symbolic-ref", "HEAD", ref]);
    await run(["reset", "--quiet"]);
  } catch {
    // A stale lock there is no reason to fail what has already been done.
  }
}

/** New files that the repository ignores and nobody has added by force, and files inside a submodule. */
async function uncommittable(run: Git, GIT_INDEX_FILE: string, files: Replacement[]) {
  const env = { GIT_INDEX_FILE };
  const submodules = splitNul(await run(["ls-files", "-z", "--stage"], { env }))
    .filter((row) => row.startsWith("160000"))
    .map((row) => `${row.slice(row.indexOf("\t") + 1)}/`);
  const inSubmodule = (path: string) => submodules.some((folder) => path.startsWith(folder));
  const ignoredAmong = async (paths: string[], env?: Record<string, string>) =>
    splitNul(await run(["check-ignore", "-z", "--stdin"], { env, input: joinNul(paths) }).catch(() => ""));
  const written = files.filter(({ path, after }) => after && !inSubmodule(path)).map(({ path }) => `./${path}`);
  // A file that an index has is not reported, so this asks first with the base's and then with the workspace's.
  const ignored = await ignoredAmong(await ignoredAmong(written, env));
  return [
    ...ignored.map((path) => ({ path: path.slice(2), reason: "git ignores it" })),
    ...files.filter(({ path }) => inSubmodule(path)).map(({ path }) => ({ path, reason: "it is in a submodule" })),
  ];
}
