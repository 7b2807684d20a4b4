import { LOCAL } from "../../../protocol/places.ts";
import { isReachable } from "../../machine/link.ts";
import type { StoredNode } from "../../store/layout.ts";
import type { Core } from "../core.ts";

/** What one viewer may see. What it may not is refused in the same words as what does not exist. */
export class Sight {
  readonly core: Core;
  readonly #projectId: string | null;

  /** Without a project it sees them all, and the machines' memory. */
  constructor(core: Core, projectId: string | null) {
    this.core = core;
    this.#projectId = projectId;
  }

  get isWhole(): boolean {
    return this.#projectId === null;
  }

  hasProject(projectId: string | null | undefined): boolean {
    return Boolean(projectId) && (this.isWhole || projectId === this.#projectId);
  }

  hasNode(nodeId: string | null): boolean {
    return this.hasProject(this.core.layout.findNode(nodeId)?.projectId);
  }

  hasMachine(id: string): boolean {
    const projects = this.core.layout.projects();
    return id === LOCAL || projects.some((project) => project.machine === id && this.hasProject(project.id));
  }

  node(nodeId: string | null): StoredNode {
    const node = this.core.layout.findNode(nodeId);
    if (!node || !this.hasProject(node.projectId)) throw new Error("There is no such node.");
    return node;
  }

  assertMachine(id: string): void {
    if (!this.hasMachine(id)) throw new Error("There is no such machine.");
  }

  /** A viewer must not make the supervisor log in anywhere. */
  assertReachable(id: string): void {
    this.assertMachine(id);
    if (!isReachable(this.core.machines.get(id).machine)) throw new Error("Its machine is not connected.");
  }

  assertWhole(): void {
    if (!this.isWhole) throw new Error("This is about the whole machine, and only one project was shared.");
  }
}
