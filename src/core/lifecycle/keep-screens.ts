import type { Core } from "../supervisor/core.ts";
import { inSessionQueue } from "./end-session.ts";
import { saveScreen } from "./sleep.ts";

/** Enough to know a terminal again after a reboot. A sleep saves all of it. */
const SAVED_LINES = 2000;

/** Keeps each node's screen for after a reboot: at the end of every turn, and now and then for the rest. */
export function keepScreens(core: Core): () => Promise<void> {
  const savedAtOutput = new Map<string, number>();
  const save = async (nodeId: string) => {
    const node = core.layout.nodes().find(({ id }) => id === nodeId);
    const session = node && !core.states.isChanging(nodeId) && core.states.sessionOf(node);
    if (!session) return;
    savedAtOutput.set(nodeId, session.lastOutputAt);
    await inSessionQueue(core, node.session, () => saveScreen(core, nodeId, session, SAVED_LINES)).catch(
      (error) => core.report("saving a screen", error),
    );
  };
  core.machines.onEach(({ machine, tracker }) => {
    tracker.turned.listen(({ session, to }) => {
      const node = core.layout.nodeOf({ ...session, machine: machine.id });
      if (node && to === "idle") void save(node.id);
    });
  });
  return async () => {
    for (const node of core.layout.nodes()) {
      const session = core.states.sessionOf(node);
      if (session && session.lastOutputAt !== savedAtOutput.get(node.id)) await save(node.id);
    }
  };
}
