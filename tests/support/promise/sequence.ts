import { existsSync, rmSync, watch } from "node:fs";
import { join } from "node:path";
import { agentOperations } from "./agent-operations.ts";
import { allLines, differingPaths, GENERATED, snapshot } from "./disk.ts";
import { personOperations } from "./person-operations.ts";
import { randomFor } from "./random.ts";
import { reviewOperations } from "./review-operations.ts";
import { checkSavedVersions } from "./saved-versions.ts";
import { Interrupted, isRefusal } from "./server.ts";
import { Session } from "./session.ts";
import { shipOperations } from "./ship-operations.ts";
import { travelOperations } from "./travel-operations.ts";

/** Each takes the sequence, and gives `false` if it turned out to have nothing to do. */
export const OPERATIONS = {
  ...agentOperations,
  ...personOperations,
  ...reviewOperations,
  ...travelOperations,
  ...shipOperations,
};

/** Plays one plan, and keeps what the checks need to know. All of that comes from the disk or from what the test itself did. */
export class Sequence {
  /** The workspace as it was after each operation, with the paths that had `changed`. A `time` is an index into this. */
  history = [];
  /** The moments that a person can go back to, each with its event's `seq`. */
  points = [];
  /** The versions that a person saved, and that Stoa acknowledged. */
  saved = [];
  /** The rejections, rewinds and deletions for which a person was offered an undo. */
  undoable = [];
  acceptedLines = new Set();
  /** The lines that someone edited away or deleted on purpose. */
  discardedLines = new Set();
  editedInBase = new Set();
  /** The project's folder at each time when it was copied into a workspace, or applied to. */
  copies = [];
  /** The `paths` that each apply changed in the folder, and its `time`. */
  applies = [];

  transcript = [];
  faults = [];
  counts = {};
  #sessions = [];

  constructor({ server, model, projects }, plan) {
    this.server = server;
    this.model = model;
    this.projects = projects;
    this.plan = plan;
  }

  get time() {
    return this.history.length - 1;
  }

  get files() {
    return this.history.at(-1)?.files ?? new Map();
  }

  now() {
    return { time: this.time, files: this.files };
  }

  async play() {
    try {
      await this.#start();
      for (const step of this.plan.steps) await this.#playStep(step);
      this.#begin("end", "getting back the saved versions");
      for (const session of this.#sessions) await session.catchUp();
      await checkSavedVersions(this);
    } catch (error) {
      this.fault("error", error.httpStatus ? `Stoa answered ${error.httpStatus}: ${error.message}` : error.stack);
    }
    for (const session of this.#sessions) {
      session.disconnect();
      await session.mutate("sessions.delete").catch(() => {});
    }
    if (this.project) rmSync(this.project.folder, { recursive: true, force: true });
    return this;
  }

  /** Gives the session, with its workspace on disk. */
  async open(id) {
    const session = new Session(this.server, id);
    this.#sessions.push(session);
    await session.wake();
    await session.catchUp();
    return session;
  }

  /** Waits for any turn that began after the event `start`. Only repeated kills may keep it from completing. */
  async turnEnded(start) {
    await this.session.idle();
    for (const { reason, message } of this.session.since(start, "turn.ended"))
      if (reason !== "completed" && reason !== "crashed") throw new Error(`The turn ended as ${reason}: ${message}`);
  }

  /** Reads the workspace after an operation. With `discards`, the lines that it removed were meant to go. */
  observe({ isByPerson = false, discards = false } = {}) {
    const before = this.files;
    const files = snapshot(this.session.workspace, before);
    const changed = differingPaths(before, files);
    this.history.push({ files, changed, isByPerson });
    if (!discards) return;
    const kept = allLines(files, changed);
    for (const line of allLines(before, changed)) if (!kept.has(line)) this.discardedLines.add(line);
  }

  /** Notes the project's folder as a new workspace has just got it. */
  noteCopy() {
    if (this.project.kind === "folder") this.copies.push(snapshot(this.project.folder));
  }

  describe(text) {
    this.transcript.push(`${this.transcript.pop()} | ${text}`);
  }

  count(name, amount = 1) {
    this.counts[name] = (this.counts[name] ?? 0) + amount;
  }

  noteInterruption() {
    this.describe("cut off by a kill");
    this.count("kill: request cut off");
  }

  fault(invariant, text) {
    this.faults.push({ invariant, step: this.label, text });
  }

  #begin(label, name) {
    this.label = label;
    this.random = randomFor(this.plan.seed, this.plan.index, label);
    this.transcript.push(`${this.label} ${name}`);
  }

  async #start() {
    const { kind, hasLargeFile } = this.plan;
    this.#begin("start", `a ${kind} project${hasLargeFile ? " with a large file" : ""}`);
    this.project = await this.projects.create(this.plan);
    const { id } = await this.server.mutateRepeating("sessions.create", { projectId: this.project.id });
    this.session = await this.open(id);
    this.noteCopy();
    this.observe();
  }

  async #playStep({ number, name, isKilled }) {
    this.#begin(`s${number}`, name);
    await this.session.catchUp();
    this.seqBeforeStep = this.session.lastSeq;
    const killsBefore = this.server.kills;
    const finishKill = isKilled && this.#scheduleKill();
    try {
      if ((await OPERATIONS[name](this)) === false) this.describe("nothing done");
      else this.count(name);
    } catch (error) {
      if (error instanceof Interrupted) this.noteInterruption();
      else if (isRefusal(error)) this.describe(`refused: ${error.message}`);
      else throw error;
      await this.session.wake();
      // An edit that was cut off may have been written all the same.
      this.observe({ discards: error instanceof Interrupted });
      if (isRefusal(error) && this.history.at(-1).changed.length > 0)
        this.fault("whole or undone", `The request was refused, and yet ${this.history.at(-1).changed[0]} changed.`);
    } finally {
      if (finishKill) await finishKill();
    }
    if (this.server.kills > killsBefore) {
      this.describe("the server was killed");
      this.count("kill: step hit");
    }
  }

  /**
   * Kills the server as soon as the operation writes a file, or after a short time. The returned function kills it if
   * neither has happened by then, and resolves when it is back.
   */
  #scheduleKill() {
    const random = randomFor(this.plan.seed, this.plan.index, this.label, "kill");
    let restarted;
    const kill = () => {
      restarted ??= this.server.kill();
      return restarted;
    };
    const timer = random.chance(0.25) ? setTimeout(kill, random.below(200)) : undefined;
    const watchers = [this.session.workspace, this.project.folder]
      .flatMap((folder) => [folder, join(folder, "src"), join(folder, GENERATED)])
      .filter((folder) => existsSync(folder))
      .map((folder) => watch(folder, kill));
    return () => {
      clearTimeout(timer);
      for (const watcher of watchers) watcher.close();
      return kill();
    };
  }
}
