import { z } from "zod";
import { CallError } from "../../../sandbox/channel.ts";
import { type Actor, may } from "../../accounts/access.ts";
import { Problem } from "../../problem.ts";
import { openPullRequest } from "../../projects/forges.ts";
import { explainGitFailure } from "../../projects/repository.ts";
import { gatewayUrl } from "../../workspace/git-gateway/gateway.ts";
import type { SessionRecord } from "../changes/records.ts";
import { restore } from "../changes/restore.ts";
import { contentsOf, storeChanges } from "../changes/transfer.ts";
import { isSame, Versions } from "../changes/versions.ts";
import type { Directory } from "../directory.ts";
import type { Drive } from "../drive.ts";
import type { FileChange } from "../events.ts";
import type { OpenSession } from "../open-session.ts";
import type { Parts } from "../parts.ts";
import { shipStatus, unresolved, workOf } from "./status.ts";

const NETWORK_DEADLINE_MS = 15 * 60_000;

/** The rules of `git check-ref-format`. */
const BAD_BRANCH = /^[-/.]|[/.]$|\.lock(\/|$)|\/[/.]|\.\.|@\{|^(@|HEAD)$|[\s\p{Cc}~^:?*[\\]/u;
export const newBranchSchema = z
  .string()
  .trim()
  .min(1, "Name the branch.")
  .max(200)
  .refine((name) => !BAD_BRANCH.test(name), "That is not a valid branch name. Use letters, digits, -, _ and /.");

/** Takes accepted changes to the repository: a commit, a pushed branch, a pull request, and the base merged in. */
export class Shipping {
  readonly #parts: Parts;
  readonly #directory: Directory;
  readonly #drive: Drive;

  constructor(parts: Parts, directory: Directory, drive: Drive) {
    this.#parts = parts;
    this.#directory = directory;
    this.#drive = drive;
  }

  async status(actor: Actor, id: string) {
    const { records, diffs, projects, gitTokens, redaction } = this.#parts;
    const row = await this.#directory.find(actor, "session.read", id);
    const known = await redaction.known(row.projectId);
    const status = await shipStatus(row, await records.of(id), diffs, new Versions(this.#parts.blobs, id), known);
    const { source } = await projects.byId(row.projectId);
    const origin = status.repository && new URL(status.repository.url).origin;
    return {
      ...(await redaction.maskFor(actor, row)).deep(status),
      folder: source.kind === "folder" && may(actor, "project.copyFolder") ? source.path : undefined,
      hasToken: (await gitTokens.list(actor)).some((token) => token.origin === origin),
    };
  }

  commit(actor: Actor, id: string, { branch, message }: { branch: string; message: string }) {
    return this.#drive(actor, id, async (session) => {
      const { sandbox, checkpoints, versions, log } = session;
      await sandbox.wake();
      return checkpoints.exclusively(async (take) => {
        await take({ force: false });
        const record = await this.#parts.records.of(id);
        const { baseCommit: base, repository, commit: previous } = record.ship;
        if (!base && !repository)
          throw new Problem("invalid", "This workspace is no git repository. Download a patch or an archive instead.");
        await requireResolved(record, versions);
        const work = workOf(record, "accepted");
        const { files, input } = contentsOf(
          versions,
          base && !repository ? await overHead(work, base, session, this.#parts) : work,
        );
        const author = { name: actor.name, email: actor.email };
        const params = { base, previous: previous?.id, branch, message, author, files };
        const { commit, skipped } = await sandbox.call("repo.commit", params, { input });
        if (!commit) {
          const why = skipped.map(({ path, reason }) => ` ${path} is left out: ${reason}.`).join("");
          throw new Problem("conflict", `There is nothing to commit.${why || " Accept some changes first."}`);
        }
        const committed = work.map(({ path, after }) => ({ path, version: after }));
        await log.append(actor.id, [
          { type: "changes.committed", commit, branch, message, versions: committed, skipped },
        ]);
        return { commit, skipped };
      });
    });
  }

  /** Pushes the last commit made here, and never by force. */
  push(actor: Actor, id: string, branch: string) {
    return this.#drive(actor, id, async ({ sandbox, pushes, log }) => {
      const { ship } = await this.#parts.records.of(id);
      const url = gatewayUrl(repositoryOf(ship).url);
      const commit = ship.commit?.id;
      if (!commit) throw new Problem("conflict", "Commit first: there is nothing to push.");
      await sandbox.wake();
      await pushes.actingAs(actor, { branch, commit }, () =>
        sandbox.call("repo.push", { url, commit, branch }, { deadlineMs: NETWORK_DEADLINE_MS }).catch((error) => {
          if (!(error instanceof CallError)) throw error;
          if (!/\((fetch first|non-fast-forward)\)/.test(error.message))
            throw explainGitFailure(`${branch} was not pushed.`, error);
          throw new Problem("conflict", `${branch} has commits that this session lacks. Push under another name.`);
        }),
      );
      await log.append(actor.id, [{ type: "branch.pushed", branch, commit }]);
    });
  }

  openPullRequest(actor: Actor, id: string, text: { title: string; body: string }) {
    return this.#drive(actor, id, async ({ log }) => {
      const { records, gitTokens, settings } = this.#parts;
      const { ship } = await records.of(id);
      const { url, branch: base } = repositoryOf(ship);
      const head = ship.pushed?.branch;
      if (!head) throw new Problem("conflict", "Push the branch first.");
      if (!base || head === base) throw new Problem("conflict", "A pull request needs a branch other than the base.");
      const { token } = (await gitTokens.find(actor.id, new URL(url))) ?? {};
      if (!token) throw new Problem("invalid", `Add a token for ${new URL(url).host} under Settings, Git hosts.`);
      const privateAddresses = await settings.get("privateAddresses");
      const opened = await openPullRequest(url, { ...text, head, base }, { token, privateAddresses });
      await log.append(actor.id, [{ type: "pull_request.opened", ...opened, branch: head }]);
      return opened;
    });
  }

  /** Merges what is new on the base branch into the files, and into what has been accepted of them. */
  update(actor: Actor, id: string) {
    return this.#drive(actor, id, async (session) => {
      const { sandbox, pushes, checkpoints, runner, versions, log } = session;
      const { records, blobs } = this.#parts;
      await sandbox.wake();
      return runner.between(async () => {
        const { ship } = await records.of(id);
        const { url, branch } = repositoryOf(ship);
        if (!branch) throw new Problem("invalid", "This session did not start from a branch.");
        const params = { url: gatewayUrl(url), branch, from: ship.baseCommit };
        const fetched = await pushes.actingAs(actor, undefined, () =>
          sandbox.call("repo.fetchBase", params, { deadlineMs: NETWORK_DEADLINE_MS }).catch((error) => {
            throw error instanceof CallError ? explainGitFailure(`${branch} could not be fetched.`, error) : error;
          }),
        );
        const { commit } = fetched;
        if (commit === ship.baseCommit) return { branch, changed: 0, conflicts: [], refused: [] };
        const changes = await storeChanges(sandbox, fetched.changes, (contents) => blobs.save(id, contents));

        return checkpoints.exclusively(async (take) => {
          await take({ force: true });
          const record = await records.of(id);
          await requireResolved(record, versions);
          const { files, accepted, conflicts } = await mergeBase(changes, branch, record, versions);
          const { refused } = await restore(session, take, { author: actor.id, origin: { kind: "base" } }, files);
          await log.append(actor.id, [
            { type: "base.updated", branch, commit, changes, conflicts, refused },
            { type: "changes.accepted", cause: "restore", changes: accepted },
          ]);
          if (!ship.commit) await sandbox.call("repo.follow", { commit });
          return { branch, changed: changes.length, conflicts, refused };
        });
      });
    });
  }

  answerPush(actor: Actor, id: string, pushId: string, allowed: boolean) {
    return this.#drive(actor, id, ({ pushes }) => pushes.answer(actor, pushId, allowed));
  }
}

function repositoryOf({ repository }: SessionRecord["ship"]) {
  if (!repository) throw new Problem("invalid", "This session was not cloned from a git URL, so it has no remote.");
  return repository;
}

/** Where the accepted version conflicts, the base's takes its place, and the session's change is pending again. */
async function mergeBase(changes: FileChange[], branch: string, record: SessionRecord, versions: Versions) {
  const { timeline, review } = record;
  const outcome = { files: [] as FileChange[], accepted: [] as FileChange[], conflicts: [] as string[] };
  for (const { path, before, after } of changes) {
    const isTouched = timeline.files.has(path);
    const [ours, accepted] = isTouched ? [timeline.now(path), review.accepted(path)] : [before, before];
    const inFiles = await versions.merge(before, ours, after, ["this session", branch]);
    const inAccepted = await versions.merge(before, accepted, after);
    if (!isSame(inFiles.version, ours)) outcome.files.push({ path, before: ours, after: inFiles.version });
    if (!inFiles.isClean || !inAccepted.isClean) outcome.conflicts.push(path);
    const isKept = inFiles.isClean && inAccepted.isClean;
    outcome.accepted.push({ path, before: accepted, after: isKept ? inAccepted.version : after });
  }
  return outcome;
}

/** Otherwise a commit would silently drop the session's side of a conflict, or hold its markers. */
async function requireResolved(record: SessionRecord, versions: Versions) {
  const [first] = await unresolved(record, versions);
  if (first?.hasMarkers)
    throw new Problem("conflict", `${first.path} still has conflict markers from the last update. Resolve them first.`);
  if (first)
    throw new Problem(
      "conflict",
      `${first.path} had a conflict in the last update. Accept or reject its changes first.`,
    );
}

/**
 * A copied folder may have had edits that were never committed. They are not the session's, and stay out wherever they
 * can be told apart from it.
 */
async function overHead(
  work: FileChange[],
  commit: string,
  { sandbox, log, versions, row }: OpenSession,
  { blobs, records }: Parts,
) {
  const measured = await sandbox.call("repo.measureBase", { tree: log.state.workspace?.tree ?? "", commit });
  const own = measured.changes.filter(({ path }) => work.some((one) => one.path === path));
  const stored = await storeChanges(sandbox, own, (contents) => blobs.save(row.id, contents));
  const { timeline } = await records.of(row.id);
  const files: FileChange[] = [];
  for (const { path, before, after } of work) {
    const differing = stored.find((one) => one.path === path);
    const { version, isClean } = await versions.merge(before, after, differing ? differing.before : timeline.now(path));
    files.push({ path, before, after: isClean ? version : after });
  }
  return files;
}
