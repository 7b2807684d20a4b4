import { z } from "zod";
import type { Project } from "../../protocol/workspace.ts";
import type { Kept, Layout } from "./layout.ts";

/** The order of the projects, and which of them are muted. */
export class Tabs {
  readonly #layout: Layout;
  readonly #order: Kept<string[]>;
  readonly #muted: Kept<string[]>;

  constructor(layout: Layout) {
    this.#layout = layout;
    this.#order = layout.kept("project-order", z.array(z.string()), []);
    this.#muted = layout.kept("muted-projects", z.array(z.string()), []);
  }

  /** Those that were never moved come last, the oldest first. */
  projects(): Project[] {
    const order = this.#order.get();
    const placeOf = ({ id }: Project) => (order.includes(id) ? order.indexOf(id) : order.length);
    return this.#layout
      .projects()
      .sort((one, other) => placeOf(one) - placeOf(other))
      .map((project) => (this.isMuted(project.id) ? { ...project, muted: true } : project));
  }

  isMuted(projectId: string | null): boolean {
    return this.#muted.get().some((id) => id === projectId);
  }

  setMuted(projectId: string, muted: boolean): void {
    this.#muted.set(
      this.#layout.projects().flatMap(({ id }) => ((id === projectId ? muted : this.isMuted(id)) ? id : [])),
    );
  }

  /** Gives it the place of another, which makes way towards where it came from. */
  move(projectId: string, placeOfId: string): void {
    const order = this.projects().map(({ id }) => id);
    const to = order.indexOf(this.#layout.project(placeOfId).id);
    order.splice(to, 0, ...order.splice(order.indexOf(projectId), 1));
    this.#order.set(order);
  }
}
