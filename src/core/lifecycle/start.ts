import { LIMITS } from "../../protocol/limits.ts";
import type { SessionRef } from "../../protocol/names.ts";
import { reasonOf, unwrap } from "../../protocol/reply.ts";
import type { Frame, Project } from "../../protocol/workspace.ts";
import type { Agent } from "../agents/agent.ts";
import type { Activity } from "../sessions/activity.ts";
import type { Claims } from "../sessions/claims.ts";
import { type Fleet, inSessionQueue, type MachineHandle } from "../sessions/handle.ts";
import type { NodeStates } from "../sessions/node-states.ts";
import type { StoredNode } from "../store/layout.ts";
import type { Resumption } from "../store/resumption.ts";
import { newId } from "../support/ids.ts";
import { quote } from "../support/programs.ts";
import { newRun } from "../tmux/session-key.ts";
import type { Endings } from "./end-session.ts";
import type { Gate } from "./gate.ts";
import { awaitLaunch } from "./launching.ts";
import { freeFrame, nextTitle, projectFor } from "./placement.ts";
import { awaitReady } from "./readiness.ts";
import type { Remembrance } from "./remember.ts";
import { type Caller, FIRST_SLOT, onePane } from "./runs.ts";
import { type PlanParts, planWake } from "./wake-plan.ts";

type NewNode = Caller & {
  folder: string;
  title?: string;
  frame?: Frame;
  command?: string[];
  resumption?: Resumption;
};

/** How long a start waits for the shell's profile. */
const PROFILE_WAIT_MS = 15_000;
const SLOW_PROFILE =
  "Your shell's profile is still at work, or is asking something. The command runs when it is done.";

type Parts = PlanParts & {
  machines: Fleet;
  states: NodeStates;
  claims: Claims;
  activity: Activity;
  gate: Gate;
  remembrance: Remembrance;
  endings: Endings;
};

/** The two ways in which a node comes to be. */
export class Starts {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  async create(project: Project, wanted: NewNode): Promise<{ node: StoredNode; warnings: string[] }> {
    const { layout, machines, states, runs, gate, endings } = this.#parts;
    const { command } = wanted;
    if (command && Buffer.byteLength(quote(quote(...command))) > LIMITS.commandBytes)
      throw new Error(`The command is longer than ${LIMITS.commandBytes} bytes. Put it in a script.`);
    const handle = machines.get(project.machine);
    const { machine, tmux, observer } = handle;
    const node = runs.begin(this.draft(project, wanted));
    const request = { session: node.session, agent: runs.agentOf(node, command), whenShort: "warn" } as const;

    let askedTmux = false;
    const start = async () => {
      const [plan, listings] = await Promise.all([
        this.#plan(handle, node, wanted),
        observer.list(),
        tmux.version(),
      ]);
      unwrap(listings[node.session.socket]);
      askedTmux = true;
      const [environment] = await Promise.all([
        runs.sealEnvironment(machine, wanted),
        runs.start(handle, node, plan.arrangement, plan.panes, plan.outfit),
      ]);
      if (environment) layout.saveNodes({ ...layout.node(node.id), environment });
    };
    try {
      const shortage = await inSessionQueue(handle, node.session, () =>
        states.during(node.id, "starting", () => gate.pass(handle, request, start)),
      );
      const isSlow =
        (command || node.resumption) && !(await awaitLaunch(handle, node.session, PROFILE_WAIT_MS));
      const isMissing = handle.observer
        .sessionOf(node.session)
        ?.panes.some(({ lacksCommand }) => lacksCommand);
      const missing = isMissing && `Your shell finds no ${command?.[0]}.`;
      if (missing && request.agent) throw new Error(missing);
      this.#parts.remembrance.update(handle, node.session);
      return {
        node,
        warnings: [shortage, isSlow && SLOW_PROFILE, missing].flatMap((warning) => warning || []),
      };
    } catch (error) {
      // A start that timed out may have left a session. If tmux cannot say, the node stays to claim it.
      const cause = { by: "Moorage", reason: "Its start failed." };
      if (askedTmux) await endings.kill(handle, node.session, cause).catch(() => {});
      else layout.discardNode(node.id);
      throw new Error(`The terminal could not be started. ${reasonOf(error)}`);
    }
  }

  /** Lets a window know when a new agent can be typed at. Its terminal shows whatever goes wrong. */
  followStart(node: StoredNode, agent: Agent): void {
    const { machines, states } = this.#parts;
    const expected = { agent, slot: FIRST_SLOT, conversation: null, mode: null, hasTurns: false };
    if (agent.integration)
      states
        .whileComingUp(node.id, () => awaitReady(machines.get(node.session.machine), node, [expected]))
        .catch(() => {});
  }

  /** Gives an orphan a node, and stamps it as ours. It keeps its name and its socket. */
  adopt(handle: MachineHandle, ref: SessionRef, projectId?: string): Promise<StoredNode> {
    const { layout, states, claims, activity, runs } = this.#parts;
    const { machine, tmux, observer } = handle;
    return inSessionQueue(handle, ref, async () => {
      const [session] = await Promise.all([observer.find(ref), claims.refresh(machine)]);
      if (!session)
        throw new Error(`There is no such session: ${ref.name} has ended, or was adopted meanwhile.`);
      const { claim, title } = claims.of(machine.id, session);
      if (claim !== "orphan") throw new Error(`${ref.name} is not an orphan, so it cannot be adopted.`);

      const folder = await tmux.currentFolder(session);
      const project = projectId
        ? layout.project(projectId)
        : projectFor(this.#parts, machine.id, folder || "/");
      if (project.machine !== machine.id)
        throw new Error(`The project ${project.name} is on another machine.`);
      const wanted = {
        folder: folder || project.folder,
        title: (title ?? session.name).slice(0, LIMITS.titleLength),
      };
      const node = runs.begin({ ...this.draft(project, wanted), session: { ...ref, name: session.name } });
      await states.during(node.id, "starting", async () => {
        try {
          activity.carryOver(ref.run, node.session.run);
          await runs.adopt(handle, node, session);
        } finally {
          if (!(await observer.find(node.session))) layout.discardNode(node.id);
        }
      });
      return node;
    });
  }

  draft(project: Project, wanted: NewNode): StoredNode {
    const { layout, machines, runs } = this.#parts;
    if (layout.nodes().length >= LIMITS.nodes)
      throw new Error(`A profile holds at most ${LIMITS.nodes} nodes.`);
    const id = newId(4);
    const stem =
      runs.agentOf(wanted, wanted.command)?.label ??
      wanted.command?.[0]?.split("/").at(-1)?.slice(0, 40).trim();
    const { socket } = machines.get(project.machine).machine;
    return {
      id,
      projectId: project.id,
      title: wanted.title ?? nextTitle(layout, project.id, stem || "Terminal"),
      frame: wanted.frame ?? freeFrame(layout.nodes(project.id).map(({ frame }) => frame)),
      folder: wanted.folder,
      session: { machine: project.machine, socket, name: `nt-${id}`, run: newRun() },
      resumption: wanted.resumption ?? null,
      others: [],
      arrangement: null,
      environment: null,
      pinned: false,
      sleep: null,
    };
  }

  async #plan(handle: MachineHandle, node: StoredNode, wanted: NewNode) {
    if (node.resumption) return planWake(this.#parts, handle, node, { exited: null });
    const { runs } = this.#parts;
    const { folder } = node;
    const command = wanted.command ? runs.commandOf(wanted.command, wanted) : null;
    return {
      arrangement: onePane(FIRST_SLOT, folder),
      panes: [{ slot: FIRST_SLOT, folder, command, replay: null }],
      outfit: await runs.outfit(handle.machine, wanted),
    };
  }
}
