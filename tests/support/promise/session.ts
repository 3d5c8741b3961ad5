import { join } from "node:path";
import { bodyOf } from "./server.ts";

/** It only ends a wait for something that will never happen. */
const PATIENCE_MS = 80_000;

/** One session as its owner's browser has it: the procedures, and the events that the socket brings. */
export class Session {
  events = [];
  #socket;
  #onChange = () => {};

  constructor(server, id) {
    this.server = server;
    this.id = id;
    this.volume = join(server.home, "sandboxes", id);
    this.workspace = join(this.volume, "workspace");
  }

  get lastSeq() {
    return this.events.at(-1)?.seq ?? 0;
  }

  since(seq, ...types) {
    return this.events.filter((event) => event.seq > seq && types.includes(event.type));
  }

  query(path, input) {
    return this.server.query(path, { id: this.id, ...input });
  }

  mutate(path, input) {
    return this.server.mutate(path, { id: this.id, ...input });
  }

  mutateRepeating(path, input) {
    return this.server.mutateRepeating(path, { id: this.id, ...input });
  }

  blob(hash) {
    return this.server.repeating(({ fetch }) => fetch(`/api/sessions/${this.id}/blobs/${hash}`).then(bodyOf));
  }

  upload(path, body) {
    const url = `/api/sessions/${this.id}/files?replace&path=${encodeURIComponent(path)}`;
    return this.server.once(({ fetch }) => fetch(url, { method: "PUT", body }).then(bodyOf));
  }

  /** Opens the Files pane, which makes Stoa start the sandbox, and build its workspace if there is none. */
  wake() {
    return this.query("files.list", { paths: [""] });
  }

  /** Resolves when `events` holds all that the server has stored. */
  catchUp() {
    return this.server.repeating(async () => {
      if (!this.#socket?.connected) await this.#connect();
      const { error } = await this.#socket
        .timeout(PATIENCE_MS)
        .emitWithAck("session.watch", { sessionId: this.id, after: this.lastSeq });
      if (error) throw new Error(error);
    });
  }

  /** Resolves when every message that has been seen queued has had its turn. */
  async idle() {
    const deadline = Date.now() + PATIENCE_MS;
    await this.catchUp();
    // A fork's copy of the log may stop in the middle of a turn.
    const start = this.since(0, "session.forked").at(-1)?.seq ?? 0;
    const count = (type) => this.since(start, type).length;
    while (count("message.queued") > count("message.delivered") || count("turn.started") > count("turn.ended")) {
      if (Date.now() > deadline) throw new Error(`The turn did not end. Its last event is ${this.events.at(-1).type}.`);
      if (!this.#socket.connected) await this.catchUp();
      else
        await new Promise((resolve) => {
          this.#onChange = resolve;
          setTimeout(resolve, 1000).unref();
        });
    }
  }

  disconnect() {
    this.#socket?.close();
  }

  #connect() {
    this.disconnect();
    const socket = this.server.connect();
    this.#socket = socket;
    socket.on("session.update", ({ events }) => {
      this.events.push(...events.filter(({ seq }) => seq > this.lastSeq));
      this.#onChange();
    });
    socket.on("disconnect", () => this.#onChange());
    // A kill in the middle of the handshake ends in "disconnect" alone.
    return new Promise((resolve, reject) => {
      socket.once("connect", resolve).once("connect_error", reject);
      socket.once("disconnect", (reason) => reject(new Error(reason)));
    });
  }
}
