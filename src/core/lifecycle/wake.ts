import { reasonOf, unwrap } from "../../protocol/reply.ts";
import { resolveFolder } from "../machine/folders.ts";
import { inSessionQueue, type MachineHandle } from "../sessions/handle.ts";
import type { NodeStates } from "../sessions/node-states.ts";
import { CHEAP } from "../sessions/observer.ts";
import { locate } from "../sessions/view.ts";
import type { StoredNode } from "../store/layout.ts";
import type { Store } from "../store/store.ts";
import { pollUntil } from "../support/clock.ts";
import { isRunning, type TmuxSession } from "../tmux/session.ts";
import type { Conversations } from "./conversations.ts";
import { type Gate, NoRoom, START_WAIT_MS } from "./gate.ts";
import { assertWarnedOfCopy } from "./left-elsewhere.ts";
import type { Runs } from "./runs.ts";

const AT_ONCE = 3;

type Parts = Pick<Store, "layout" | "log"> & {
  states: NodeStates;
  conversations: Conversations;
  runs: Runs;
  gate: Gate;
};

/** `asShell` sets the conversation aside among the recently ended. */
type Request = { by: string; asShell?: boolean; whenShort?: "warn" | "refuse" };

export class Wakes {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Waits until the node's agent is up, and throws if it could not resume. A slow start is no failure. */
  async wake(handle: MachineHandle, nodeId: string, request: Request): Promise<void> {
    const { layout, states, gate } = this.#parts;
    await this.begin(handle, nodeId, request);
    const { session, resumption } = layout.node(nodeId);
    if (!resumption?.conversation) return;
    await pollUntil(() => gate.hasSettled(handle, session), START_WAIT_MS, 500);
    const { state, note } = states.of(layout.node(nodeId));
    if (state === "exited") throw new Error(note ?? "It exited.");
  }

  /** A few at a time, each batch only after the last is up, and never into a shortage of memory. */
  async wakeAll(handle: MachineHandle, nodes: StoredNode[], by: string) {
    const waiting = [...nodes];
    const reasons: string[] = [];
    let woken = 0;
    while (waiting.length > 0) {
      const batch = waiting.splice(0, AT_ONCE);
      const wakes = await Promise.allSettled(
        batch.map(({ id }) => this.wake(handle, id, { by, whenShort: "refuse" })),
      );
      const errors = wakes.map((wake) => (wake.status === "rejected" ? wake.reason : null));
      batch.forEach(({ title }, index) => {
        if (!errors[index]) woken++;
        else if (!(errors[index] instanceof NoRoom)) reasons.push(`${title}: ${reasonOf(errors[index])}`);
      });
      if (errors[0] instanceof NoRoom)
        return { woken, left: nodes.length - woken, reasons: [...reasons, errors[0].message] };
      waiting.unshift(...batch.filter((_, index) => errors[index] instanceof NoRoom));
    }
    return { woken, left: nodes.length - woken, reasons };
  }

  /** Starts a new run for a node that is asleep or exited: its own conversation, or else a shell with its scrollback. */
  begin(handle: MachineHandle, nodeId: string, { by, asShell, whenShort = "warn" }: Request): Promise<void> {
    const { layout, log, states, conversations, runs, gate } = this.#parts;
    return inSessionQueue(handle, layout.node(nodeId).session, async () => {
      const ref = layout.node(nodeId).session;
      const observation = await handle.observer.observe(CHEAP);
      const exited = locate(observation, ref);
      if (isRunning(exited)) return;
      if (!exited && unwrap(observation.listings[ref.socket]).sessions.some(({ name }) => name === ref.name))
        throw new Error(
          `Another session is now named ${ref.name}. End or rename it, and then wake this node.`,
        );

      if (asShell) layout.setResumption(nodeId, null);
      assertWarnedOfCopy(layout, nodeId);
      // Nothing is awaited between this check and "starting", so of two at once only the first passes.
      const node = layout.node(nodeId);
      conversations.assertNoAwakeTwin(node);
      const request = { session: ref, agent: runs.agentOf(node), lastBytes: node.sleep?.bytes, whenShort };
      await states.during(nodeId, "starting", () =>
        gate.pass(handle, request, () => this.#start(handle, nodeId, exited)),
      );
      log.add({ ...ref, action: "wake", title: node.title, by, reason: "It was asked for.", bytes: null });
    });
  }

  async #start(handle: MachineHandle, nodeId: string, exited: TmuxSession | null): Promise<void> {
    const { layout, runs } = this.#parts;
    const { machine, tmux, observer } = handle;
    const folder = await this.#checkWakeable(handle, layout.node(nodeId));
    const { session, sleep } = layout.node(nodeId);
    const node = runs.begin({ ...layout.node(nodeId), folder, sleep: null });
    try {
      const launch = await runs.launchOf(machine, node);
      const replay = exited || launch.resuming ? null : await runs.stageReplay(machine, nodeId);
      if (exited) await tmux.respawn(exited, runs.stampOf(node), launch);
      else await runs.start(handle, node, { ...launch, replay });
      await observer.list();
    } catch (error) {
      // If tmux cannot say, the node keeps the new run, in case that did start.
      const started = await observer.find(node.session).catch(() => true);
      if (!started) layout.saveNodes({ ...layout.node(nodeId), session, sleep });
      throw error;
    }
  }

  /** Throws, and changes nothing, unless the node can come back as it was. Returns the folder of its shell. */
  async #checkWakeable(
    handle: MachineHandle,
    { resumption, folder, projectId }: StoredNode,
  ): Promise<string> {
    const { layout, conversations } = this.#parts;
    const resolve = (path: string) => resolveFolder(handle.machine, path);
    // A shell may have gone to a folder that no longer exists.
    if (!resumption?.conversation)
      return resolve(folder).catch(() => resolve(layout.project(projectId).folder));
    await resolve(resumption.folder);
    await conversations.assertNotOpen(handle, { ...resumption, conversation: resumption.conversation });
    return folder;
  }
}
