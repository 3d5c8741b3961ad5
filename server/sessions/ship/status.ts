import type { Mask } from "../../workspace/mask.ts";
import type { Diffs } from "../changes/diffs.ts";
import type { SessionRecord } from "../changes/records.ts";
import { isSame, isText, type Version, type Versions } from "../changes/versions.ts";
import type { FileChange } from "../events.ts";
import { titleFrom } from "../title.ts";

const LISTED_FILES = 20;

export function changesBetween(
  { timeline }: SessionRecord,
  before: (path: string) => Version,
  after: (path: string) => Version,
): FileChange[] {
  return timeline.paths
    .map((path) => ({ path, before: before(path), after: after(path) }))
    .filter((change) => !isSame(change.before, change.after));
}

/** The session's work, or only the accepted part of it, over its base. */
export function workOf(record: SessionRecord, which: "accepted" | "all") {
  const { timeline, review } = record;
  const after = (path: string) => (which === "all" ? timeline.now(path) : review.accepted(path));
  return changesBetween(record, (path) => timeline.base(path), after);
}

/** The last update's conflicts that still have their markers, or have not been accepted since. */
export async function unresolved({ ship, timeline, review }: SessionRecord, versions: Versions) {
  const found = [];
  for (const path of ship.conflicts) {
    const now = timeline.now(path);
    const hasMarkers =
      isText(now) && (await versions.lines(now)).some((line) => line.startsWith("<<<<<<< this session"));
    if (hasMarkers || !isSame(now, review.accepted(path))) found.push({ path, hasMarkers });
  }
  return found;
}

/** What can be shipped now, with suggestions that are made from the log and cost no call to a model. */
export async function shipStatus(
  session: { id: string; title: string; comparisonId: string | null },
  record: SessionRecord,
  diffs: Diffs,
  versions: Versions,
  mask: Mask,
) {
  const { timeline, review, ship } = record;
  const accepted = (path: string) => review.accepted(path);
  const uncommitted = changesBetween(record, (path) => ship.committed(path), accepted);
  const pending = changesBetween(record, accepted, (path) => timeline.now(path)).map(({ path }) => path);
  const work = await diffs.withMoves(session.id, workOf(record, "accepted"));

  // Forks and compared sessions have a mark in their titles, which means nothing in a repository.
  const title = mask.text(session.title).replace(session.comparisonId ? /^\S+: / : / \(fork\)$/, "");
  const isOnlyMerge = ship.owesMerge && (!ship.request || ship.conflicts.length > 0);
  const subject = isOnlyMerge
    ? `Merge ${ship.repository?.branch}`
    : ship.commit
      ? titleFrom(mask.text(ship.request ?? "Apply review changes"))
      : title;
  const files = await diffs.withMoves(session.id, uncommitted);
  const slug = (
    title
      .toLowerCase()
      .normalize("NFKD")
      .match(/[a-z\d]+/g) ?? []
  )
    .slice(0, 5)
    .join("-")
    .slice(0, 40);
  const check = ship.check?.state === "passed" && pending.length === 0 ? [`\`${ship.check.command}\` passed.`] : [];
  const { repository, commit, owesMerge, pushed, pullRequest } = ship;
  return {
    ...{ repository, commit, owesMerge, pushed, pullRequest },
    check: ship.check,
    canCommit: !!(ship.baseCommit || repository),
    uncommitted: await diffs.withCounts(session.id, files),
    acceptedCount: work.length,
    pendingCount: pending.length,
    conflicts: (await unresolved(record, versions)).map(({ path }) => path),
    suggested: {
      branch: commit?.branch ?? `stoa/${[slug, session.id.slice(0, 4)].filter(Boolean).join("-")}`,
      message: isOnlyMerge ? subject : `${subject}\n\n${listOf(files)}`,
      title,
      body: [listOf(work), ...check].join("\n\n"),
    },
  };
}

function listOf(files: (FileChange & { renamedFrom?: string })[]) {
  const lines = files.slice(0, LISTED_FILES).map(({ path, before, after, renamedFrom }) => {
    if (renamedFrom) return `- Move ${renamedFrom} to ${path}`;
    return `- ${!before ? "Add" : !after ? "Delete" : "Change"} ${path}`;
  });
  return [...lines, ...(files.length > LISTED_FILES ? [`- and ${files.length - LISTED_FILES} more`] : [])].join("\n");
}
