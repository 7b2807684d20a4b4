import { titleFor } from "../../accounting/gist.ts";
import type { AgentLibrary } from "../../agents/library.ts";
import { resolveFolder } from "../../machine/folders.ts";
import type { Fleet, MachineHandle } from "../../sessions/handle.ts";
import type { NodeStates } from "../../sessions/node-states.ts";
import type { OutsideAgent } from "../../sessions/outside/outside-agent.ts";
import { resumptionsOf, type StoredNode } from "../../store/layout.ts";
import type { Resumption } from "../../store/resumption.ts";
import type { Store } from "../../store/store.ts";
import { OF_ANOTHER_TERMINAL } from "../../tmux/environment.ts";
import { newRun } from "../../tmux/session-key.ts";
import type { Conversations } from "../conversations.ts";
import type { Keepsakes } from "../keepsakes.ts";
import { draftNode, projectFor, siteOf } from "../placement.ts";
import { FIRST_SLOT } from "../runs.ts";
import { sealSecrets } from "../sealing.ts";

export type BerthParts = Pick<Store, "layout" | "marks" | "screens" | "settings" | "backups"> & {
  machines: Fleet;
  states: NodeStates;
  agents: AgentLibrary;
  conversations: Conversations;
  keepsakes: Keepsakes;
};

/** The node that an outside agent is about to become. Until it is stored, nothing shows it. */
export type Berth = {
  id: string;
  /** At once, so that nothing comes between the last look and the signal. */
  store(sleep: StoredNode["sleep"]): void;
  withdraw(): void;
  /** Adds its screen, and what it has recorded as it ended. */
  complete(): Promise<void>;
};

/** A conversation that was resumed by hand outside goes back to the node that it sleeps in. */
function ownNodeOf(
  { layout, conversations, states }: BerthParts,
  machine: string,
  { conversation }: Resumption,
) {
  const node = conversation ? conversations.nodeWith(conversation) : undefined;
  if (node?.session.machine !== machine) return undefined;
  if (states.of(node).state !== "asleep")
    throw new Error(`Its conversation is also in the session ${layout.mention(node.session)}.`);
  return node;
}

/** Saves all that a wake needs. */
export async function prepareBerth(
  parts: BerthParts,
  { machine }: MachineHandle,
  outside: OutsideAgent,
  newNodeId: string,
): Promise<Berth> {
  const { layout, marks, screens, settings, backups, agents, keepsakes } = parts;
  const { running, pane, sight, task } = outside;
  const [sealing, screen] = await Promise.all([
    sealSecrets(machine, running, OF_ANOTHER_TERMINAL),
    sight && pane?.history(settings.values["terminal.scrollback"], true),
    agents.equip(machine),
  ]);
  if (!running.resumption || !sealing.secrets) throw new Error(sealing.missing);
  // A mode that no screen has shown is left to the transcript, where an agent may note it as it ends.
  const resumption = { ...running.resumption, ...sealing, mode: running.screen.mode };
  const folder = await resolveFolder(machine, resumption.folder);
  const site = await siteOf(machine, folder);
  const known = ownNodeOf(parts, machine.id, resumption);
  const [id, run] = known ? [known.id, known.session.run] : [newNodeId, newRun()];
  await keepsakes.copyFor(machine, { id, run }, [resumption]);

  let before: StoredNode | undefined;
  function added(): StoredNode {
    const wanted = {
      id,
      folder,
      resumption,
      stem: running.agent.label,
      title: task ? titleFor(task) : undefined,
    };
    const node = draftNode(parts, projectFor(parts, site), wanted);
    return { ...node, session: { ...node.session, run } };
  }
  function renewed(node: StoredNode): StoredNode {
    const renew = (each: Resumption) =>
      each.conversation === resumption.conversation
        ? { ...resumption, ...(each.slot && { slot: each.slot }) }
        : each;
    const [first = null, ...others] = resumptionsOf(node).map(renew);
    return { ...node, resumption: first, others };
  }
  return {
    id,
    store(sleep) {
      before = ownNodeOf(parts, machine.id, resumption);
      if (before?.id !== known?.id) throw new Error("The node of its conversation changed just now.");
      layout.saveNodes({ ...(before ? renewed(before) : added()), sleep });
      if (!before) marks.set(id, { isUntitled: true });
      backups.secure();
    },
    withdraw() {
      if (before) layout.saveNodes(before);
      else if (!known) layout.discardNode(id);
    },
    async complete() {
      if (screen && !before?.arrangement) await screens.save(id, new Map([[FIRST_SLOT, screen]]));
      await keepsakes.copyTranscripts(machine, id);
    },
  };
}
