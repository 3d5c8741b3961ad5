import { type Actor, may } from "../accounts/access.ts";
import { Versions } from "./changes/versions.ts";
import type { Directory } from "./directory.ts";
import type { Update } from "./events.ts";
import type { Feed } from "./feed.ts";
import type { Blobs } from "./log/blobs.ts";
import { textOf } from "./review/threads.ts";

/** What a person can see of a session. None of it needs the lease or the sandbox. */
export class Viewing {
  readonly #directory: Directory;
  readonly #feed: Feed;
  readonly #blobs: Blobs;

  constructor(directory: Directory, feed: Feed, blobs: Blobs) {
    this.#directory = directory;
    this.#feed = feed;
    this.#blobs = blobs;
  }

  /** Sends every event after `after`, then all that follows. Resolves, once caught up, to a function that stops it. */
  async watch(actor: Actor, id: string, after: number, send: (update: Update) => void): Promise<() => void> {
    await this.#directory.find(actor, "session.read", id);
    const { ready, stop } = this.#feed.watch(id, after, send);
    await ready.catch((error) => {
      stop();
      throw error;
    });
    return stop;
  }

  async lastSeq(actor: Actor, id: string): Promise<number> {
    await this.#directory.find(actor, "session.read", id);
    return this.#feed.lastSeq(id);
  }

  watchList(actor: Actor, onChange: () => void): () => void {
    return this.#feed.watchList((session) => may(actor, "session.read", session) && onChange());
  }

  /** A stored output, an attachment, or one side of a changed file. */
  async bytes(actor: Actor, id: string, hash: string) {
    await this.#directory.find(actor, "session.read", id);
    return new Versions(this.#blobs, id).bytes({ hash });
  }

  async text(actor: Actor, id: string, hash: string) {
    await this.#directory.find(actor, "session.read", id);
    return textOf(new Versions(this.#blobs, id), { hash });
  }
}
