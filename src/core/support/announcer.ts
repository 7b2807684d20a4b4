/** Tells listeners that something happened. */
export class Announcer<Event = void> {
  readonly #listeners = new Set<(event: Event) => void>();

  listen(listener: (event: Event) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  next(): Promise<Event> {
    return new Promise((resolve) => {
      const stop = this.listen((event) => {
        stop();
        resolve(event);
      });
    });
  }

  /** Returns a function that drops every listener that is added from now on. */
  checkpoint(): () => void {
    const kept = new Set(this.#listeners);
    return () => {
      for (const listener of this.#listeners) if (!kept.has(listener)) this.#listeners.delete(listener);
    };
  }

  announce(event: Event): void {
    for (const listener of this.#listeners) listener(event);
  }
}
