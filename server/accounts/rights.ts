/** Lets whatever holds a right over time, such as an open socket, check it again the moment that any has changed. */
export class Rights {
  readonly #listeners = new Set<() => Promise<unknown>>();

  onChange(listener: () => Promise<unknown>): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Resolves once every holder has let go of what it may no longer have. */
  async changed() {
    await Promise.allSettled([...this.#listeners].map((listener) => listener()));
  }
}
