import { Problem } from "../../problem.ts";
import type { Settings } from "../../store/settings.ts";
import type { Availability, Runtime, RuntimeName } from "./runtime.ts";

type RuntimeReport = {
  runtimes: (Availability & { name: RuntimeName })[];
  /** What a new session gets, if anything. */
  current: RuntimeName | null;
  chosen: RuntimeName | null;
  fixedByEnvironment: boolean;
};

/** Which runtime a session gets. `host` is never picked unless someone has named it, nor `kubernetes` unless STOA_SANDBOX has. */
export class Runtimes {
  readonly #all: Runtime[];
  readonly #settings: Settings;
  readonly #fixed: RuntimeName | undefined;

  /** `all` is in order of preference. */
  constructor(all: Runtime[], settings: Settings, fixed: RuntimeName | undefined) {
    this.#all = all;
    this.#settings = settings;
    this.#fixed = fixed;
  }

  get(name: string): Runtime {
    const runtime = this.#all.find((one) => one.name === name);
    if (!runtime) throw new Problem("unavailable", `This version of Stoa has no ${name} runtime.`);
    return runtime;
  }

  async forNewSession(): Promise<RuntimeName> {
    const faults: string[] = [];
    for (const runtime of await this.#candidates()) {
      const { available, detail } = await runtime.probe();
      if (available) return runtime.name;
      faults.push(`${runtime.name}: ${detail}`);
    }
    throw new Problem("unavailable", `No sandbox can be started.\n${faults.join("\n")}`);
  }

  async report(): Promise<RuntimeReport> {
    const runtimes = await Promise.all(this.#offered.map(async (one) => ({ name: one.name, ...(await one.probe()) })));
    const candidates = await this.#candidates();
    const current = runtimes.find(({ name, available }) => available && candidates.some((one) => one.name === name));
    return {
      runtimes,
      current: current?.name ?? null,
      chosen: await this.#chosen(),
      fixedByEnvironment: !!this.#fixed,
    };
  }

  async choose(name: RuntimeName | null) {
    if (this.#fixed) throw new Problem("conflict", "STOA_SANDBOX sets the runtime. Unset it to choose one here.");
    if (name === "kubernetes") throw new Problem("invalid", "Only STOA_SANDBOX=kubernetes chooses Kubernetes.");
    await this.#settings.set("runtime", name);
  }

  /** Deletes a sandbox's files now or, if its runtime does not answer, at a later `sweep`. */
  async remove(runtime: string, id: string) {
    await this.get(runtime)
      .remove(id)
      .catch(async () => {
        await this.#settings.set("pendingRemovals", [
          ...(await this.#settings.get("pendingRemovals")),
          { runtime, id },
        ]);
      });
  }

  /** Clears away what a killed process left: containers that no living process holds, and deleted sessions' files. */
  async sweep(isHeld: (id: string) => Promise<boolean>) {
    for (const runtime of this.#offered) {
      if (this.#fixed && runtime.name !== this.#fixed) continue;
      for (const id of await runtime.list().catch(() => [])) if (!(await isHeld(id))) await runtime.stop(id);
    }
    const pending = await this.#settings.get("pendingRemovals");
    if (pending.length > 0) await this.#settings.set("pendingRemovals", []);
    for (const { runtime, id } of pending) await this.remove(runtime, id);
  }

  get #offered() {
    return this.#all.filter(({ name }) => name !== "kubernetes" || name === this.#fixed);
  }

  async #chosen() {
    return this.#fixed ?? (await this.#settings.get("runtime"));
  }

  async #candidates() {
    const chosen = await this.#chosen();
    return this.#offered.filter(({ name }) => (chosen ? name === chosen : name !== "host"));
  }
}
