import { git } from "../files.ts";
import { allLines, differingPaths, isSameFile, snapshot } from "./disk.ts";

/* The third invariant: after apply the folder equals the workspace, or each difference was named. */

/** `before` is the folder as it was just before, and `named` is all that the apply said it did not carry. */
export function checkApply(sequence, before, named) {
  const { project, session, files: workspace } = sequence;
  const folder = snapshot(project.folder, before);
  const isNamed = (path) => named.some((name) => name === path || (name.endsWith("/") && path.startsWith(name)));

  /** The person changed the file in the folder, and the workspace has a version that it once got from there. */
  const isFolderAhead = (path) =>
    sequence.editedInBase.has(path) &&
    isSameFile(before.get(path), folder.get(path)) &&
    sequence.copies.some((copy) => isSameFile(copy.get(path), workspace.get(path)));
  for (const path of differingPaths(folder, workspace)) {
    if (!isNamed(path) && !isFolderAhead(path))
      sequence.fault("apply names differences", `${path} differs between the folder and the workspace, unnamed.`);
  }
  sequence.copies.push(folder);
  sequence.applies.push({ time: sequence.time, paths: differingPaths(before, folder) });

  const refs = git(session.workspace, "for-each-ref", "--format=%(HEAD)%(refname)").split("\n");
  if (refs.includes(" refs/stash") && !named.some((name) => name.startsWith("stash")))
    sequence.fault("apply names differences", "The workspace has a stash, which was not named.");
  for (const branch of refs.flatMap((ref) => /^ refs\/heads\/(side-.*)/.exec(ref)?.[1] ?? [])) {
    const hasOwnCommits = git(session.workspace, "rev-list", `HEAD..${branch}`) !== "";
    if (hasOwnCommits && !named.includes(branch))
      sequence.fault("apply names differences", `The branch ${branch} has commits of its own, and was not named.`);
  }

  const kept = allLines(folder);
  for (const [path, { lines }] of before) {
    const isOwn = (line) => /^(first|base) /.test(line);
    const lost = lines.find((line) => isOwn(line) && !kept.has(line) && !sequence.discardedLines.has(line));
    if (lost) sequence.fault("apply keeps content", `"${lost}" has left the folder's ${path}, and nobody deleted it.`);
  }
}
