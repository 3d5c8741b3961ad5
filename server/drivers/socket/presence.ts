import type { Actor } from "../../accounts/access.ts";

/** A typing mark lasts this long after the last word of it. */
const TYPING_MS = 4000;

export type Present = { id: string; name: string; isTyping: boolean };

type Visit = { actor: Actor; typing?: NodeJS.Timeout; show(people: Present[]): void };

/** Who has each session open. It is never stored. */
export class Presence {
  readonly #visits = new Map<string, Set<Visit>>();
  readonly #due = new Set<string>();

  join(sessionId: string, actor: Actor, show: Visit["show"]) {
    const visit: Visit = { actor, show };
    const visits = this.#visits.get(sessionId) ?? new Set();
    this.#visits.set(sessionId, visits.add(visit));
    this.#announce(sessionId);
    const setTyping = (isTyping: boolean) => {
      const wasTyping = !!visit.typing;
      clearTimeout(visit.typing);
      visit.typing = isTyping ? setTimeout(setTyping, TYPING_MS, false) : undefined;
      if (isTyping !== wasTyping) this.#announce(sessionId);
    };
    return {
      setTyping,
      leave: () => {
        clearTimeout(visit.typing);
        if (visits.delete(visit) && visits.size === 0) this.#visits.delete(sessionId);
        this.#announce(sessionId);
      },
    };
  }

  /** A crowd that arrives together costs each viewer one message. */
  #announce(sessionId: string) {
    if (this.#due.has(sessionId)) return;
    this.#due.add(sessionId);
    setTimeout(() => {
      this.#due.delete(sessionId);
      const visits = [...(this.#visits.get(sessionId) ?? [])];
      const guests = visits.filter(({ actor }) => actor.role === "guest").length;
      const people = new Map<string, Present>();
      for (const { actor, typing } of visits) {
        const name = actor.role === "guest" && guests > 1 ? `${guests} guests` : actor.name;
        people.set(actor.id, { id: actor.id, name, isTyping: !!typing || !!people.get(actor.id)?.isTyping });
      }
      for (const { show } of visits) show([...people.values()]);
    }, 50).unref();
  }
}
