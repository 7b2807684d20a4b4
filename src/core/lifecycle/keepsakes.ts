import { z } from "zod";
import type { AgentLibrary } from "../agents/library.ts";
import { dropCopies, keepCopy } from "../agents/transcript-copies.ts";
import type { Machine } from "../machine/machine.ts";
import { seal } from "../machine/vault.ts";
import type { NodeStates } from "../sessions/node-states.ts";
import { type Kept, type Layout, resumptionsOf } from "../store/layout.ts";
import { foldersAmong, type Invocation, type Resumption } from "../store/resumption.ts";
import { newId } from "../support/ids.ts";
import type { Undo } from "./undo.ts";
import type { Uploads } from "./uploads.ts";

type Parts = { layout: Layout; agents: AgentLibrary; states: NodeStates; undo: Undo; uploads: Uploads };

/** `run` is the one that had ended, or was about to, when the copy was made. */
const Copies = z.array(z.object({ machine: z.string(), nodeId: z.string(), run: z.string() }));

/** What is kept on a machine for the nodes that sleep there. */
export class Keepsakes {
  readonly #parts: Parts;
  readonly #copies: Kept<z.infer<typeof Copies>>;
  readonly #comingNodes = new Set<string>();

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#copies = parts.layout.kept("transcript-copies", Copies, []);
  }

  /** Of the transcripts that an agent would delete while this node sleeps. */
  async copyTranscripts(machine: Machine, nodeId: string): Promise<void> {
    const node = this.#parts.layout.node(nodeId);
    await this.copyFor(machine, { id: nodeId, run: node.session.run }, resumptionsOf(node));
  }

  /** Gives `work` the id for a node that it may store. Until it is done, what is kept for that id is not dropped. */
  async forComingNode<Result>(work: (nodeId: string) => Promise<Result>): Promise<Result> {
    const nodeId = newId(4);
    this.#comingNodes.add(nodeId);
    return work(nodeId).finally(() => this.#comingNodes.delete(nodeId));
  }

  /** Copies for a node that is stored or coming. */
  async copyFor(
    machine: Machine,
    { id: nodeId, run }: { id: string; run: string },
    resumptions: Resumption[],
  ): Promise<void> {
    const { agents } = this.#parts;
    for (const resumption of resumptions) {
      const { conversation } = resumption;
      const integration = agents.all().find(({ name }) => name === resumption.agent)?.integration;
      if (!conversation || !integration?.cleansUp) continue;
      const others = this.#copies.get().filter((copy) => copy.nodeId !== nodeId);
      this.#copies.set([...others, { machine: machine.id, nodeId, run }]);
      const transcript = await integration.transcript(machine, resumption, conversation);
      if (transcript) await keepCopy(machine, nodeId, conversation, transcript.paths);
    }
  }

  /** Copies for the nodes that fell asleep by themselves, as at a reboot. */
  async copyForLost(machine: Machine): Promise<void> {
    const { layout, states } = this.#parts;
    const copied = new Set(this.#copies.get().map(({ run }) => run));
    for (const node of layout.nodesOn(machine.id))
      if (!copied.has(node.session.run) && ["asleep", "exited"].includes(states.of(node).state))
        await this.copyTranscripts(machine, node.id);
  }

  /** A copy goes with its node, once that can no longer be brought back. */
  async dropUnused(machine: Machine): Promise<void> {
    const { layout, undo, uploads } = this.#parts;
    await uploads.dropUnused(machine);
    const ids = new Set([...layout.nodes().map(({ id }) => id), ...this.#comingNodes]);
    const unused = this.#copies
      .get()
      .flatMap((copy) =>
        copy.machine !== machine.id || ids.has(copy.nodeId) || undo.holds(copy.nodeId) ? [] : copy.nodeId,
      );
    if (unused.length === 0) return;
    await dropCopies(machine, unused);
    this.#copies.set(this.#copies.get().filter(({ nodeId }) => !unused.includes(nodeId)));
  }

  /** Seals the arguments and variables that version 0.1.0 stored in clear. */
  async sealReleased(machine: Machine): Promise<void> {
    const { layout } = this.#parts;
    for (const { id, resumption } of layout.nodesOn(machine.id)) {
      const sealed = resumption?.flags && (await sealedForm(machine, resumption));
      const node = sealed && layout.nodes().find((each) => each.id === id && each.resumption?.flags);
      if (node) layout.saveNodes({ ...node, resumption: sealed });
    }
    for (const entry of layout.ended.all())
      if (entry.machine === machine.id && entry.resumption.flags)
        layout.ended.replace(await sealedForm(machine, entry.resumption));
  }
}

export const releasedInvocation = ({ launcher, flags, variables }: Resumption): Invocation | null =>
  launcher && flags ? { launcher, args: flags, variables, isWrapped: true } : null;

async function sealedForm(machine: Machine, released: Resumption): Promise<Resumption> {
  const { launcher, flags, ...rest } = released;
  const invocation = await seal(machine, JSON.stringify(releasedInvocation(released)));
  return {
    ...rest,
    variables: foldersAmong(rest.variables),
    secrets: { invocation, environment: null, process: null },
  };
}
