import { unwrap } from "../../protocol/reply.ts";
import { resolveFolder } from "../machine/folders.ts";
import { outputOf } from "../machine/run-program.ts";
import { isRunning } from "../machine/snapshot.ts";
import type { MachineHandle } from "../sessions/machines.ts";
import { CHEAP } from "../sessions/observer.ts";
import type { StoredNode } from "../store/layout.ts";
import type { Core } from "../supervisor/core.ts";
import { pollUntil } from "../support/poll.ts";
import { inSessionQueue, locate } from "./end-session.ts";
import { assertWarnedOfCopy } from "./left-elsewhere.ts";
import { replaceResumption } from "./remember.ts";
import { assertNoAwakeTwin, assertNotOpen } from "./resume.ts";
import { agentToStart, beginRun, launchOf, stampOf, startSession } from "./start.ts";
import { START_WAIT_MS, startInTurn } from "./start-alone.ts";

/** Puts the saved scrollback where the new pane can print it. Returns that file's path. */
async function stageReplay(core: Core, handle: MachineHandle, nodeId: string): Promise<string | null> {
  const text = await core.screens.read(nodeId);
  if (!text) return null;
  const path = `${await core.agents.kit(handle)}/replay-${nodeId}`;
  const argv = ["/bin/sh", "-c", 'umask 077; mkdir -p "${1%/*}"; cat >"$1"', "moorage", path];
  outputOf(
    "Restoring the scrollback",
    await handle.machine.run(argv, { timeoutMs: 30_000, input: `${text}\x1b[m\n` }),
  );
  return path;
}

/** Throws, and changes nothing, unless the node can come back as it was. */
async function checkWakeable(core: Core, handle: MachineHandle, node: StoredNode): Promise<StoredNode> {
  const { resumption } = node;
  if (resumption?.conversation) {
    await resolveFolder(handle.machine, resumption.folder);
    await assertNotOpen(core, handle, { ...resumption, conversation: resumption.conversation });
    return node;
  }
  // A shell may have gone to a folder that no longer exists.
  const folder = await resolveFolder(handle.machine, node.folder).catch(() =>
    resolveFolder(handle.machine, core.layout.project(node.projectId).folder),
  );
  return { ...core.layout.node(node.id), folder };
}

/**
 * Starts a new run for a node that is asleep or exited: its own conversation, or else a shell with its
 * scrollback. A live one is left as it is. `asShell` sets the conversation aside among the recently ended.
 */
export function wakeNode(core: Core, nodeId: string, by: string, asShell = false): Promise<void> {
  return inSessionQueue(core, core.layout.node(nodeId).session, async () => {
    const ref = core.layout.node(nodeId).session;
    const handle = core.machines.get(ref.machine);
    const observation = await handle.observer.observe(CHEAP);
    const session = locate(observation, ref);
    if (isRunning(session)) return;
    if (!session && unwrap(observation.listings[ref.socket]).sessions.some(({ name }) => name === ref.name)) {
      throw new Error(`Another session is now named ${ref.name}. End or rename it, and then wake this node.`);
    }

    if (!asShell) assertWarnedOfCopy(core, nodeId);
    // Nothing is awaited between this check and "starting", so of two at once only the first passes.
    if (!asShell) assertNoAwakeTwin(core, core.layout.node(nodeId));
    await core.states.during(nodeId, "starting", async () => {
      if (asShell) replaceResumption(core, core.layout.node(nodeId), null);
      const { folder } = await checkWakeable(core, handle, core.layout.node(nodeId));
      const { sleep } = core.layout.node(nodeId);
      const node = beginRun(core, { ...core.layout.node(nodeId), folder, sleep: null });
      try {
        const launch = await launchOf(core, node, null);
        await startInTurn(core, agentToStart(core, node, null), node.session, async () => {
          if (session) return handle.tmux.respawn(session, stampOf(core, node), launch);
          const replay = launch.resuming ? null : await stageReplay(core, handle, nodeId);
          return startSession(core, node, { ...launch, replay });
        });
        await handle.observer.list();
      } catch (error) {
        // If tmux cannot say, the node keeps the new run, in case that did start.
        const started = await handle.observer.find(node.session).catch(() => true);
        if (!started) core.layout.saveNodes({ ...core.layout.node(nodeId), session: ref, sleep });
        throw error;
      }
      core.log.add({
        ...ref,
        action: "wake",
        title: node.title,
        by,
        reason: "It was asked for.",
        bytes: null,
      });
    });
  });
}

/** Waits until a woken node's agent is up, and throws if it could not resume. A slow start is no failure. */
export async function confirmResumed(core: Core, nodeId: string): Promise<void> {
  const { session, resumption } = core.layout.node(nodeId);
  if (!resumption?.conversation) return;
  const { observer, tracker } = core.machines.get(session.machine);
  const state = () => core.states.of(core.layout.node(nodeId));
  const isSettled = async () => {
    await observer.observe(CHEAP);
    await tracker.refresh();
    return state().state !== "live" || (tracker.agentOf(session.life)?.turn ?? "unknown") !== "unknown";
  };
  await pollUntil(isSettled, START_WAIT_MS, 500);
  if (state().state === "exited") throw new Error(state().note ?? "It exited.");
}
