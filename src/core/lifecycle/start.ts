import { LIMITS } from "../../protocol/limits.ts";
import { reasonOf, unwrap } from "../../protocol/reply.ts";
import type { Project } from "../../protocol/workspace.ts";
import type { Agent } from "../agents/agent.ts";
import { type Fleet, inSessionQueue, type MachineHandle } from "../sessions/handle.ts";
import type { NodeStates } from "../sessions/node-states.ts";
import type { StoredNode } from "../store/layout.ts";
import type { Clock } from "../support/clock.ts";
import { newId } from "../support/ids.ts";
import { quote } from "../support/programs.ts";
import { type Asking, type Gate, type Launch, NoRoom } from "./budget/gate.ts";
import { THE_BUDGET } from "./budget/keeper.ts";
import type { Queue } from "./budget/queue.ts";
import type { Endings } from "./end-session.ts";
import { awaitLaunch, whyMissing } from "./launching.ts";
import { whyForestalled } from "./openings.ts";
import { type Draft, draftNode } from "./placement.ts";
import { awaitReady } from "./readiness.ts";
import type { Remembrance } from "./remember.ts";
import { type Caller, FIRST_SLOT, firstPane } from "./runs.ts";
import { sealCommand } from "./unstarted.ts";
import { type PlanParts, planWake } from "./wake-plan.ts";

type NewNode = Caller & Omit<Draft, "stem"> & { command?: string[] | undefined; port?: number | undefined };

/** Who asks, and whether a prompt follows. */
type Request = { way: Asking; willWork?: boolean; starter?: string | null; sender?: string | null };

type Created = { node: StoredNode; warnings: string[] };

/** How long a start waits for the shell's profile. */
const PROFILE_WAIT_MS = 15_000;
const SLOW_PROFILE =
  "Your shell's profile is still at work, or is asking something. The command runs when it is done.";
const UNKEPT_VARIABLES =
  'The variables that were set for it could not be sealed, so its shell would wake without them. See "moorage doctor".';

type Parts = PlanParts & {
  machines: Fleet;
  states: NodeStates;
  gate: Gate;
  queue: Queue;
  remembrance: Remembrance;
  endings: Endings;
  clock: Clock;
};

/** Makes new nodes, and starts their sessions. */
export class Starts {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** A newcomer for which there is no room is stored asleep, and starts when its place in the queue has come. */
  async create(project: Project, given: NewNode, request: Request): Promise<Created> {
    const { layout, machines, runs, gate, queue } = this.#parts;
    const { command } = given;
    const { way, willWork = false, starter = null } = request;
    if (command && Buffer.byteLength(quote(quote(...command))) > LIMITS.commandBytes)
      throw new Error(`The command is longer than ${LIMITS.commandBytes} bytes. Put it in a script.`);
    const handle = machines.get(project.machine);
    const [agent, program] = [
      runs.agentOf(given, command),
      command?.[0]?.split("/").at(-1)?.slice(0, 40).trim(),
    ];
    const wanted = { ...given, id: given.id ?? newId(4), stem: agent?.label ?? (program || "Terminal") };
    // Whatever is to get a prompt is an agent, or starts one.
    const kind = agent?.name ?? (willWork ? wanted.stem : null);
    const applicant = kind
      ? { nodeId: wanted.id, title: wanted.title ?? wanted.stem, projectId: project.id, kind }
      : null;
    const parents = starter && layout.findNode(starter) ? [starter] : [];
    try {
      if (applicant && way === "newcomer" && queue.on(project.machine).length > 0)
        throw new NoRoom("Others are waiting before it.");
      return await gate.pass(handle, applicant, { way, willWork, parents }, async (shortage) => {
        const node = runs.begin(draftNode(this.#parts, project, wanted));
        this.#mark(node, wanted, request);
        const warnings = await this.#start(handle, node, wanted, { agent, applicant, way });
        return { node, warnings: shortage ? [shortage, ...warnings] : warnings };
      });
    } catch (error) {
      queue.leave(wanted.id);
      if (!(error instanceof NoRoom) || way !== "newcomer" || !kind) throw error;
      return { node: await this.#defer(handle, project, { ...wanted, kind }, request, error), warnings: [] };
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

  /** Returns its warnings. */
  async #start(
    handle: MachineHandle,
    node: StoredNode,
    wanted: NewNode,
    starting: Omit<Launch, "node">,
  ): Promise<string[]> {
    const { layout, states, runs, gate, endings, remembrance } = this.#parts;
    const { machine, tmux, observer } = handle;
    const { command } = wanted;
    let askedTmux = false;
    let warnings: string[] = [];
    const start = async () => {
      const [plan, listings] = await Promise.all([
        this.#plan(handle, node, wanted),
        observer.list(),
        tmux.version(),
      ]);
      unwrap(listings[node.session.socket]);
      askedTmux = true;
      if (starting.agent) warnings = plan.outfit.warnings;
      const [environment] = await Promise.all([
        runs.sealEnvironment(machine, wanted),
        runs.start(handle, node, plan.arrangement, plan.panes, plan.outfit),
      ]);
      if (environment) layout.saveNodes({ ...layout.node(node.id), environment });
      else if (Object.keys(wanted.variables ?? {}).length > 0) warnings = [...warnings, UNKEPT_VARIABLES];
    };
    try {
      await inSessionQueue(handle, node.session, () =>
        states.during(node.id, "starting", () => gate.launch(handle, { ...starting, node }, start)),
      );
      const isSlow =
        (command || node.resumption) && !(await awaitLaunch(handle, node.session, PROFILE_WAIT_MS));
      const forestalled = node.resumption && (await whyForestalled(handle, node.session));
      if (forestalled) throw new Error(forestalled);
      const missing = whyMissing(handle, node.session, command?.[0]);
      if (missing && starting.agent) throw new Error(missing);
      remembrance.update(handle, node.session);
      return [...warnings, isSlow && SLOW_PROFILE, missing].flatMap((warning) => warning || []);
    } catch (error) {
      // A start that timed out may have left a session. If tmux cannot say, the node stays to claim it.
      const cause = { by: "Moorage", reason: "Its start failed." };
      if (askedTmux) await endings.kill(handle, node.session, cause).catch(() => {});
      else layout.discardNode(node.id);
      throw new Error(`The terminal could not be started. ${reasonOf(error)}`);
    }
  }

  async #defer(
    { machine }: MachineHandle,
    project: Project,
    wanted: NewNode & Draft & { kind: string },
    request: Request,
    refusal: NoRoom,
  ): Promise<StoredNode> {
    const { layout, marks, runs, queue, clock } = this.#parts;
    const [command, environment] = await Promise.all([
      sealCommand(machine, wanted),
      runs.sealEnvironment(machine, wanted),
    ]).catch((error) => {
      throw new NoRoom(`${refusal.why} It cannot be kept until there is: ${reasonOf(error)}`);
    });
    const sleep = {
      by: THE_BUDGET,
      reason: "There was no room for it when it was made.",
      at: clock.now(),
      bytes: null,
    };
    const node = { ...draftNode(this.#parts, project, wanted), environment, sleep };
    layout.saveNodes(node);
    marks.set(node.id, { unstarted: { kind: wanted.kind, command } });
    this.#mark(node, wanted, request);
    if (!request.willWork) queue.join(node, { isStart: true });
    return node;
  }

  #mark({ id }: StoredNode, { title, port }: NewNode, { starter = null, sender = null }: Request): void {
    const senders = sender ? [sender] : [];
    this.#parts.marks.set(id, { starter, senders, isUntitled: !title, port: port ?? null });
  }

  async #plan(handle: MachineHandle, node: StoredNode, wanted: NewNode) {
    if (node.resumption) return planWake(this.#parts, handle, node, { exited: null });
    const { runs } = this.#parts;
    const command = wanted.command ? runs.commandOf(wanted.command, wanted) : null;
    return { ...firstPane(node.folder, command), outfit: await runs.outfit(handle.machine, wanted) };
  }
}
