import { createProxy } from "../workspace/egress/proxy.ts";
import { Sandbox } from "../workspace/sandbox.ts";
import { Checkpoints } from "./changes/checkpoints.ts";
import type { LiveUpdate } from "./events.ts";
import { HostRequests } from "./host-requests.ts";
import { SessionLog } from "./log/session-log.ts";
import type { Parts, SessionRow } from "./parts.ts";
import { Runner } from "./turn/runner.ts";
import { setUpWorkspace } from "./workspace-setup.ts";

type Hooks = {
  /** No turn is running any more. */
  onIdle(): void;
  /** The log can no longer be written. */
  abandon(): void;
};

/** A session that this process holds the lease for: its log, its sandbox and its runner, joined. */
export class OpenSession {
  readonly row: SessionRow;
  readonly log: SessionLog;
  readonly sandbox: Sandbox;
  readonly checkpoints: Checkpoints;
  readonly hosts: HostRequests;
  readonly runner: Runner;
  readonly onIdle: () => void;
  readonly abandon: () => void;
  readonly #parts: Parts;

  static async open(row: SessionRow, fence: number, parts: Parts, hooks: Hooks) {
    const log = await SessionLog.open(parts, row.id, fence, {
      onEvents: (events) => parts.feed.publish(row.id, events),
      onSummaryChanged: () => parts.feed.listChanged(row),
    });
    return new OpenSession(row, log, parts, hooks);
  }

  private constructor(row: SessionRow, log: SessionLog, parts: Parts, hooks: Hooks) {
    const onStage = (text: string) => this.show({ key: "stage", text, replace: true });
    this.row = row;
    this.log = log;
    this.#parts = parts;
    this.onIdle = hooks.onIdle;
    this.abandon = hooks.abandon;
    this.hosts = new HostRequests(log, row.projectId, parts);
    this.sandbox = new Sandbox(parts.runtimes.get(row.runtime), row.id, {
      prepare: async (daemon, { hasBaseline }, signal) => {
        if (hasBaseline && log.state.workspace) return;
        const project = await parts.projects.byId(row.projectId);
        await setUpWorkspace(daemon, { sessionId: row.id, project, log, hosts: this.hosts, parts, onStage, signal });
      },
      onProxyConnection: createProxy((target) => this.hosts.admit(target)),
      onState: (state) => this.show({ key: "sandbox", text: state === "asleep" ? "" : state, replace: true }),
      onStage,
      onDeath: (cause) => void this.#onDeath(cause),
    });
    this.checkpoints = new Checkpoints(row.id, log, parts.blobs, this.sandbox);
    this.runner = new Runner(this, parts);
  }

  show(update: LiveUpdate) {
    this.#parts.feed.show(this.row.id, update);
  }

  /** Ends any turn and puts the sandbox to sleep, recording first what its background jobs have changed. */
  async close() {
    await this.runner.close();
    if (this.sandbox.isAwake) {
      const { jobs } = await this.sandbox.call("job.list", {}, { deadlineMs: 5000 }).catch(() => ({ jobs: [] }));
      const running = jobs.filter(({ status }) => status === "running").map(({ id, command }) => `${id} (${command})`);
      if (this.sandbox.isAwake && jobs.length > 0) await this.checkpoints.take({ force: true });
      if (running.length > 0)
        await this.#tell(`The sandbox went to sleep, which ended these background jobs: ${running.join(", ")}.`);
    }
    await this.sandbox.close();
  }

  async #onDeath(cause: string) {
    this.checkpoints.isOwed = true;
    const told = this.#tell(
      `The sandbox died (${cause}) and is being restarted. Its files are kept; background jobs and /tmp are gone.`,
    );
    // Between turns nothing needs it, and the next message wakes it.
    if (this.runner.isBusy) await this.sandbox.wake().catch(() => {});
    await told;
    if (this.runner.isIdle) this.onIdle();
  }

  #tell(text: string) {
    return this.log.append("system", [{ type: "notice.added", about: "sandbox", text }]).catch(() => {});
  }
}
