import { LIMITS } from "../../protocol/limits.ts";
import type { SessionRef } from "../../protocol/names.ts";
import { reasonOf, unwrap } from "../../protocol/reply.ts";
import type { Frame, Project } from "../../protocol/workspace.ts";
import type { Activity } from "../sessions/activity.ts";
import type { Claims } from "../sessions/claims.ts";
import { type Fleet, inSessionQueue, type MachineHandle } from "../sessions/handle.ts";
import type { NodeStates } from "../sessions/node-states.ts";
import type { Layout, StoredNode } from "../store/layout.ts";
import type { Resumption } from "../store/resumption.ts";
import { newId } from "../support/ids.ts";
import { quote } from "../support/programs.ts";
import { newRun } from "../tmux/session-key.ts";
import type { Endings } from "./end-session.ts";
import type { Gate } from "./gate.ts";
import { freeFrame, nextTitle, projectFor } from "./placement.ts";
import type { Runs } from "./runs.ts";

type NewNode = { folder: string; title?: string; frame?: Frame; command?: string[]; resumption?: Resumption };

type Parts = {
  layout: Layout;
  machines: Fleet;
  states: NodeStates;
  claims: Claims;
  activity: Activity;
  runs: Runs;
  gate: Gate;
  endings: Endings;
};

/** The two ways in which a node comes to be. */
export class Starts {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  async create(project: Project, wanted: NewNode): Promise<{ node: StoredNode; warning: string | null }> {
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
      const [launch, listings] = await Promise.all([
        runs.launchOf(machine, node, command),
        observer.list(),
        tmux.version(),
      ]);
      unwrap(listings[node.session.socket]);
      askedTmux = true;
      await runs.start(handle, node, launch);
    };
    try {
      const warning = await inSessionQueue(handle, node.session, () =>
        states.during(node.id, "starting", () => gate.pass(handle, request, start)),
      );
      return { node, warning };
    } catch (error) {
      // A start that timed out may have left a session. If tmux cannot say, the node stays to claim it.
      const cause = { by: "Moorage", reason: "Its start failed." };
      if (askedTmux) await endings.kill(handle, node.session, cause).catch(() => {});
      else layout.discardNode(node.id);
      throw new Error(`The terminal could not be started. ${reasonOf(error)}`);
    }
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
      pinned: false,
      sleep: null,
    };
  }
}
