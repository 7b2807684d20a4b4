import { attempt, reasonOf, unwrap } from "../../protocol/reply.ts";
import { whyLossy } from "../policy/spare.ts";
import type { Activity } from "../sessions/activity.ts";
import { inSessionQueue, type MachineHandle } from "../sessions/handle.ts";
import type { NodeStates } from "../sessions/node-states.ts";
import { CHEAP } from "../sessions/observer.ts";
import { locate } from "../sessions/view.ts";
import { resumptionsOf, type StoredNode } from "../store/layout.ts";
import type { Store } from "../store/store.ts";
import { isRunning, type TmuxSession } from "../tmux/session.ts";
import { type Asking, type Gate, NoRoom } from "./budget/gate.ts";
import type { Queue } from "./budget/queue.ts";
import { applicantOf, parentsOf } from "./budget/tickets.ts";
import type { Usage } from "./budget/usage.ts";
import { awaitLaunch, ProfileTookOver, whyMissing } from "./launching.ts";
import { assertWarnedOfCopy } from "./left-elsewhere.ts";
import { whyForestalled } from "./openings.ts";
import { awaitReady, EndedEarly, type Expected, NotReadyYet, START_WAIT_MS } from "./readiness.ts";
import type { Remembrance } from "./remember.ts";
import { FIRST_SLOT } from "./runs.ts";
import type { Sleeps } from "./sleep.ts";
import { type PlanParts, planWake, type WakePlan } from "./wake-plan.ts";

const AT_ONCE = 3;

type Parts = PlanParts &
  Pick<Store, "log" | "prompts"> & {
    states: NodeStates;
    activity: Activity;
    gate: Gate;
    queue: Queue;
    usage: Usage;
    remembrance: Remembrance;
    sleeps: Sleeps;
  };

type Request = {
  by: string;
  /** Sets the conversation aside among the recently ended. */
  asShell?: boolean | undefined;
  /** Where its folder has moved to. */
  folder?: string | undefined;
  way: Asking;
};

type Begun = Pick<WakePlan, "expected" | "warnings">;

export class Wakes {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Returns, with any warnings, once the node's agents are ready in their conversations. Otherwise it throws why not. */
  async wake(handle: MachineHandle, nodeId: string, request: Request): Promise<string[]> {
    const { layout, states } = this.#parts;
    const wake = () => this.#wake(handle, nodeId, request);
    const hasAgent = applicantOf(this.#parts, layout.node(nodeId)) && !request.asShell;
    return hasAgent ? states.whileComingUp(nodeId, wake) : wake();
  }

  /** For a node that is wanted for its own sake. It counts as a visit, and the budget leaves it alone for a moment. */
  async wakeForUse(handle: MachineHandle, nodeId: string, request: Request): Promise<string[]> {
    const { layout, usage, activity } = this.#parts;
    const warnings = await this.wake(handle, nodeId, request);
    usage.visit(nodeId);
    activity.attend(layout.node(nodeId).session.run);
    return warnings;
  }

  /** For a node that has not started yet, has no prompt to wake it, and has been let in. */
  async startQueued(handle: MachineHandle, nodeId: string): Promise<void> {
    const { layout, log, queue } = this.#parts;
    const begun = await attempt(() => this.begin(handle, nodeId, { by: "the queue", way: "forced" }));
    if (this.#parts.prompts.of(nodeId).length === 0) queue.leave(nodeId);
    const node = layout.findNode(nodeId);
    if (begun.ok || !node) return;
    const reason = `It could not be started. ${begun.reason}`;
    if (node.sleep) layout.saveNodes({ ...node, sleep: { ...node.sleep, reason } });
    log.add({ ...node.session, action: "warning", title: node.title, by: "the queue", reason, bytes: null });
  }

  async #wake(handle: MachineHandle, nodeId: string, request: Request): Promise<string[]> {
    const { layout, marks, agents, sleeps } = this.#parts;
    const before = layout.node(nodeId);
    const first = agents.all().find(({ name }) => name === marks.of(nodeId).unstarted?.kind);
    const { expected, warnings } = await this.begin(handle, nodeId, request);
    const node = layout.node(nodeId);
    if (first?.integration && !request.asShell)
      await awaitReady(handle, node, [
        { agent: first, slot: FIRST_SLOT, conversation: null, mode: null, hasTurns: false },
      ]);
    if (expected.length === 0) return warnings;
    await awaitReady(handle, node, expected).catch(async (error) => {
      if (!(error instanceof EndedEarly)) throw error;
      const again = {
        cause: { by: "Moorage", reason: error.message },
        objection: whyLossy,
        unlessAttached: false,
      };
      const slept =
        expected.length === 1 && (await attempt(() => sleeps.sleep(handle, node.session, again))).ok;
      if (slept && !layout.node(nodeId).resumption)
        layout.setResumptions(nodeId, resumptionsOf(node.resumption ? node : before));
      throw new Error(
        `${error.message} ${slept ? "The node is asleep again, with its conversation." : "Its conversation is among the recently ended."}`,
      );
    });
    return warnings;
  }

  /** A few at a time, each batch only after the last is up, and only into room that is free. */
  async wakeAll(handle: MachineHandle, nodes: StoredNode[], by: string) {
    const waiting = [...nodes];
    const reasons: string[] = [];
    let woken = 0;
    while (waiting.length > 0) {
      const batch = waiting.splice(0, AT_ONCE);
      const wakes = await Promise.allSettled(
        batch.map(async ({ id, title }) => {
          const warnings = await this.wake(handle, id, { by, way: "spare" });
          reasons.push(...warnings.map((warning) => `${title}: ${warning}`));
        }),
      );
      const errors = wakes.map((wake) => (wake.status === "rejected" ? wake.reason : null));
      batch.forEach(({ title }, index) => {
        if (!errors[index]) woken++;
        else if (!(errors[index] instanceof NoRoom)) reasons.push(`${title}: ${reasonOf(errors[index])}`);
      });
      if (errors[0] instanceof NoRoom)
        return {
          woken,
          left: nodes.length - woken,
          reasons: [...reasons, `There is no room for more. ${errors[0].why}`],
        };
      waiting.unshift(...batch.filter((_, index) => errors[index] instanceof NoRoom));
    }
    return { woken, left: nodes.length - woken, reasons };
  }

  /** Starts what a node has asleep or exited: its agents in their conversations, and its shells below their scrollback. */
  async begin(handle: MachineHandle, nodeId: string, request: Request): Promise<Begun> {
    const { layout, marks, screens, sleeps, remembrance } = this.#parts;
    await this.#clearCrash(handle, nodeId, request);
    const before = layout.node(nodeId);
    const unstarted = request.asShell ? null : marks.of(nodeId).unstarted;
    const begun = await inSessionQueue(handle, layout.node(nodeId).session, () =>
      this.#begin(handle, nodeId, request),
    );
    const isLaunching = this.#parts.states
      .sessionOf(layout.node(nodeId))
      ?.panes.some((pane) => pane.isLaunching);
    if (begun.expected.length === 0 && !isLaunching && !unstarted) return begun;
    const { session } = layout.node(nodeId);
    const putBack = async (reason: string): Promise<never> => {
      const cause = { by: "Moorage", reason };
      const kept = await screens.readAll(nodeId);
      await sleeps.sleep(handle, session, { cause, objection: null, unlessAttached: false });
      marks.set(nodeId, { unstarted });
      if (kept.size > 0) await screens.save(nodeId, kept);
      // Moorage has still not seen the last moment of an agent that was lost, which decides the mode that it wakes in.
      if (!before.sleep && before.resumption) layout.saveNodes({ ...layout.node(nodeId), sleep: null });
      throw new Error(`${reason} The node is asleep again, with all that it had.`);
    };
    const hasLaunched = await awaitLaunch(handle, session, START_WAIT_MS).catch((error) =>
      error instanceof ProfileTookOver ? putBack(error.message) : Promise.reject(error),
    );
    const forestalled = begun.expected.length > 0 && (await whyForestalled(handle, session));
    // Panes that ran before this wake are not its to end.
    if (forestalled && session.run === before.session.run) throw new Error(forestalled);
    if (forestalled) await putBack(forestalled);
    const missing = unstarted && whyMissing(handle, session, unstarted.kind);
    if (missing) await putBack(missing);
    if (!hasLaunched)
      throw new NotReadyYet(
        "Your shell's profile is still at work, or is asking something. Nothing is lost, and it goes on when that is done.",
      );
    remembrance.update(handle, session);
    return begun;
  }

  /** An agent that crashed has left its shell. It is resumed as any other is, so that goes first. */
  async #clearCrash(handle: MachineHandle, nodeId: string, { by }: Request): Promise<void> {
    const { layout, marks, sleeps } = this.#parts;
    if (marks.of(nodeId).cut?.how !== "crashed") return;
    const { session, resumption } = layout.node(nodeId);
    if (!isRunning(await handle.observer.find(session))) return;
    if (!resumption)
      throw new Error("Its agent crashed before its conversation was known, so it cannot be resumed.");
    const cause = { by, reason: "Its agent had crashed, and is resumed." };
    await sleeps
      .sleep(handle, session, { cause, objection: whyLossy, unlessAttached: false })
      .catch((error) => {
        throw new Error(
          `It was not resumed, since that starts its terminal anew. ${reasonOf(error)} End that, or force the node to sleep, and try again.`,
        );
      });
  }

  async #begin(handle: MachineHandle, nodeId: string, { by, asShell, folder, way }: Request): Promise<Begun> {
    const { layout, log, marks, states, conversations, agents, gate } = this.#parts;
    const ref = layout.node(nodeId).session;
    const observation = await handle.observer.observe(CHEAP);
    const listed = locate(observation, ref);
    const hasFailedPane = listed?.deadPanes.some(({ slot }) =>
      resumptionsOf(layout.node(nodeId)).some((each) => each.slot === slot),
    );
    if (isRunning(listed) && !hasFailedPane)
      return { expected: await this.#stillComing(handle, nodeId), warnings: [] };
    if (!listed && unwrap(observation.listings[ref.socket]).sessions.some(({ name }) => name === ref.name))
      throw new Error(`Another session is now named ${ref.name}. End or rename it, and then wake this node.`);

    if (asShell) layout.setResumptions(nodeId, []);
    if (asShell) marks.set(nodeId, { unstarted: null });
    assertWarnedOfCopy(layout, nodeId);
    // Nothing is awaited between this check and "starting", so of two at once only the first passes.
    const node = layout.node(nodeId);
    conversations.assertNoAwakeTwin(node);
    const applicant = applicantOf(this.#parts, node);
    const launched = {
      node,
      applicant,
      way,
      agent: agents.all().find(({ name }) => name === applicant?.kind),
    };
    const request = { way, willWork: false, parents: parentsOf(this.#parts, nodeId) };
    let begun: Begun = { expected: [], warnings: [] };
    await states.during(nodeId, "starting", () =>
      gate.pass(handle, applicant, request, (shortage) =>
        gate.launch(handle, launched, async () => {
          begun = await this.#start(handle, nodeId, listed, folder);
          if (shortage) begun.warnings.unshift(shortage);
        }),
      ),
    );
    marks.set(nodeId, { cut: null });
    log.add({
      ...ref,
      action: "wake",
      title: this.#parts.layout.nameOf(node),
      by,
      reason: "It was asked for.",
      bytes: null,
    });
    return begun;
  }

  /** The agents of a node that runs already which have not come up yet, as after a wake that is still under way. */
  async #stillComing({ tracker }: MachineHandle, nodeId: string): Promise<Expected[]> {
    const { layout, agents, remembrance } = this.#parts;
    await tracker.refresh();
    await remembrance.settled();
    const node = layout.node(nodeId);
    return resumptionsOf(node).flatMap(({ agent, slot, conversation, isFresh }) => {
      const followed = tracker
        .panesOf(node.session.run)
        .find(({ pane }) => slot === undefined || pane.slot === slot);
      const running = followed?.running;
      const isYoung = (startedAt = Date.now()) => Date.now() - startedAt < 2 * START_WAIT_MS;
      const isComing = running
        ? running.screen.sight?.shows === "a dialog" ||
          (running.turn === "unknown" && isYoung(running.found.row.startedAt))
        : followed && (followed.pane.isLaunching || isYoung(followed.shell?.startedAt));
      return followed && isComing
        ? {
            agent: agents.named(agent),
            slot: followed.pane.slot,
            conversation: isFresh ? null : conversation,
            mode: null,
            hasTurns: false,
          }
        : [];
    });
  }

  async #start(
    handle: MachineHandle,
    nodeId: string,
    exited: TmuxSession | null,
    folder?: string,
  ): Promise<Begun> {
    const { layout, runs } = this.#parts;
    const { tmux, observer } = handle;
    const plan = await planWake(this.#parts, handle, layout.node(nodeId), { exited, folder });
    const { session, sleep, title, frame, pinned } = layout.node(nodeId);
    const woken = { ...plan.node, title, frame, pinned, sleep: null };
    // Panes that live on are still in their run.
    const node = isRunning(exited) ? woken : runs.begin(woken);
    try {
      if (!exited) await runs.start(handle, node, plan.arrangement, plan.panes, plan.outfit);
      for (const { id, slot } of exited?.deadPanes ?? []) {
        const pane = plan.panes.find((each) => each.slot === slot);
        if (exited && pane)
          await tmux.respawn(exited, id, runs.stampOf(node), {
            ...plan.outfit,
            ...pane,
            run: node.session.run,
          });
      }
      if (exited) await observer.list();
      return plan;
    } catch (error) {
      // If tmux cannot say, the node keeps the new run, in case that did start.
      const started = await observer.find(node.session).catch(() => true);
      if (!started) layout.saveNodes({ ...layout.node(nodeId), session, sleep });
      throw error;
    }
  }
}
