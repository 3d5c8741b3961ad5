import { execFileSync } from "node:child_process";
import { git } from "../files.ts";
import { differingPaths, isSameFile, isVersion, linesIn, sha256 } from "./disk.ts";

/* The second invariant: a commit equals the accepted diff. Commits are read with git, from the workspace's repository. */

/** The paths that some `.gitignore` of a sequence may cover. A commit has no reason to skip any other. */
const MAY_BE_IGNORED = /(^|\/)(\.env$|archive\/|dist\/|node_modules\/|src\/|notes|hidden-)|\.(gz|txt)$/;
/** Changes need not list what commands do in these. */
const BUILT_OR_INSTALLED = /^(dist|node_modules)\//;

export async function checkCommit(sequence, { commit, skipped }, justAccepted) {
  const { session, project } = sequence;
  const fault = (text) => sequence.fault("commit", text);
  const ancestors = git(session.workspace, "rev-list", commit).split("\n");
  const baseCommit = project.commits.findLast((one) => ancestors.includes(one));
  if (!baseCommit) return fault("The commit descends from no commit of the base branch.");
  const base = treeOf(session.workspace, baseCommit);
  const tree = treeOf(session.workspace, commit);
  const shown = await shownInChanges(session);
  const isSkipped = (path) => skipped.some((one) => one.path === path);
  for (const { path } of skipped)
    if (!MAY_BE_IGNORED.test(path)) fault(`${path} was skipped, and git never ignored it.`);

  for (const path of new Set([...differingPaths(base, tree), ...shown.keys()])) {
    const { before, accepted } = shown.get(path) ?? {};
    if (isSkipped(path) || isSameVersion(before, accepted)) {
      if (!isSameFile(base.get(path), tree.get(path)))
        fault(`The commit changes ${path}, of which nothing is accepted.`);
    } else if (isVersion(base.get(path), before)) {
      if (!isVersion(tree.get(path), accepted)) fault(`${path} is not committed as it was accepted.`);
    } else if (project.kind === "git") {
      fault(`Changes compares ${path} with a version that the commit's base does not have.`);
    } else {
      // The folder had uncommitted edits in this file, so only the accepted lines may differ from its last commit.
      const old = await linesOf(session, before);
      const wanted = await linesOf(session, accepted);
      const kept = (base.get(path)?.lines ?? []).filter((line) => wanted.includes(line) || !old.includes(line));
      const expected = new Set([...kept, ...wanted.filter((line) => !old.includes(line))]);
      const actual = new Set(tree.get(path)?.lines);
      const stray = [...expected, ...actual].find((line) => expected.has(line) !== actual.has(line));
      if (stray) fault(`The commit and the accepted diff of ${path} disagree about "${stray}".`);
    }
  }

  // What Changes calls accepted is in turn held to what the test asked it to accept.
  for (const { path, after } of justAccepted) {
    const isCurrent = isVersion(sequence.files.get(path), after);
    if (isCurrent && !isSameVersion(shown.get(path)?.accepted, after) && shown.has(path))
      fault(`${path} was accepted just before the commit, and does not count as accepted.`);
  }
  for (const path of differingPaths(base, tree)) {
    const isUnasked = (line) => /^(agent|subagent|job|person) /.test(line) && !sequence.acceptedLines.has(line);
    const line = tree.get(path)?.lines.find((one) => isUnasked(one) && !base.get(path)?.lines.includes(one));
    if (line) fault(`The commit adds "${line}" to ${path}, which nobody accepted.`);
  }
  if (project.kind === "git") checkNothingHidden(sequence, base, shown);
}

/** Stoa may say that there is nothing to commit only if all accepted work is in its last commit, or is named. */
export async function checkRefusedCommit(sequence, message) {
  const { session, project } = sequence;
  if (!message.includes("nothing to commit") || project.kind !== "git") return;
  const { commit } = await session.query("ship.status");
  const tree = commit && treeOf(session.workspace, commit.id);
  for (const [path, { before, accepted }] of await shownInChanges(session)) {
    const isDone = tree ? isVersion(tree.get(path), accepted) : isSameVersion(before, accepted);
    if (!isDone && !message.includes(path)) sequence.fault("commit", `${path} is accepted, and was not committed.`);
  }
}

function checkNothingHidden(sequence, base, shown) {
  for (const path of new Set([...differingPaths(base, sequence.files), ...shown.keys()])) {
    if (BUILT_OR_INSTALLED.test(path) && !shown.has(path)) continue;
    if (!shown.has(path) || !isVersion(sequence.files.get(path), shown.get(path).now))
      sequence.fault("nothing hidden", `Changes does not show ${path} as it is in the workspace.`);
  }
}

/** Each listed file's version `before` the session, as it is `accepted`, and as it is `now`. */
async function shownInChanges(session) {
  const listed = async (scope) =>
    (await session.query("review.list", { scope })).files.flatMap(({ path, renamedFrom, before, after }) =>
      renamedFrom
        ? [
            { path: renamedFrom, before, after: null },
            { path, before: null, after },
          ]
        : { path, before, after },
    );
  const shown = new Map();
  for (const { path, before, after } of await listed("session"))
    shown.set(path, { before, accepted: after, now: after });
  for (const { path, before, after } of await listed("pending"))
    shown.set(path, { before: after, now: after, ...shown.get(path), accepted: before });
  return shown;
}

function isSameVersion(a, b) {
  return a?.hash === b?.hash && a?.mode === b?.mode;
}

async function linesOf(session, version) {
  return version ? linesIn(await session.blob(version.hash)) : [];
}

/** A commit's files, in the form of a snapshot. */
function treeOf(repository, commit) {
  const entries = git(repository, "ls-tree", "-r", "-l", commit)
    .split("\n")
    .filter(Boolean)
    .map((row) => row.split(/\s+/));
  const input = entries.map(([, , id]) => `${id}\n`).join("");
  const contents = execFileSync("git", ["cat-file", "--batch="], { cwd: repository, input, maxBuffer: 2 ** 28 });
  const files = new Map();
  let offset = 0;
  for (const [mode, , , size, path] of entries) {
    // With an empty format, git puts only a line break before and after each content.
    const bytes = contents.subarray(offset + 1, offset + 1 + Number(size));
    offset += bytes.length + 2;
    files.set(path, { hash: sha256(bytes), isExecutable: mode === "100755", lines: linesIn(bytes) });
  }
  return files;
}
