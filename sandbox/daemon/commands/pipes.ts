import { execFileSync } from "node:child_process";
import { constants, mkdirSync, openSync, rmSync } from "node:fs";
import { Socket } from "node:net";
import { join } from "node:path";

/**
 * Real pipes for commands' output. Node's own "pipe" is a socket, on which `echo > /dev/stderr` and
 * `tee /dev/stdout` fail. Making a named pipe costs a process, so each is reused once all its writers are gone.
 */
export class Pipes {
  readonly #folder: string;
  readonly #free: string[] = [];
  #count = 0;

  constructor(state: string) {
    this.#folder = join(state, "pipes");
    rmSync(this.#folder, { recursive: true, force: true });
    mkdirSync(this.#folder);
  }

  /** The caller gives `writeFd` to a child and then closes it. */
  open(): { reader: Socket; writeFd: number } {
    if (this.#free.length === 0) {
      this.#free.push(...[0, 1, 2].map(() => join(this.#folder, String(this.#count++))));
      execFileSync("mkfifo", this.#free);
    }
    const path = this.#free.pop() as string;
    const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    const writeFd = openSync(path, constants.O_WRONLY);
    const reader = new Socket({ fd, readable: true, writable: false });
    reader.on("error", () => {});
    reader.once("close", () => reader.readableEnded && this.#free.push(path));
    return { reader, writeFd };
  }
}
