import { LIMITS } from "../../protocol/limits.ts";
import { reasonOf, unwrap } from "../../protocol/reply.ts";
import type { Frame, Project } from "../../protocol/workspace.ts";
import type { Agent } from "../agents/agent.ts";
import { agentCommand } from "../agents/launch.ts";
import { agentAt } from "../agents/recognise.ts";
import type { Resumption } from "../agents/running-agent.ts";
import { readLogins } from "../machine/logins.ts";
import type { Stamp } from "../machine/snapshot.ts";
import { needsOwnScope } from "../policy/logout.ts";
import { keptLogins, listedServer, refreshLogins } from "../sessions/kept-logins.ts";
import type { StoredNode } from "../store/layout.ts";
import type { Core } from "../supervisor/core.ts";
import { newId } from "../support/ids.ts";
import { quote } from "../support/quote.ts";
import type { Launch } from "../tmux/launch.ts";
import { inSessionQueue, killSession } from "./end-session.ts";
import { cellsOf, freeFrame, nextTitle } from "./placement.ts";
import { startInTurn } from "./start-alone.ts";

export type NewNode = {
  folder: string;
  title?: string;
  frame?: Frame;
  command?: string[];
  resumption?: Resumption;
};

export const stampOf = (core: Core, { session, title }: StoredNode): Stamp => ({
  run: session.life,
  profile: core.layout.profileId,
  title,
});

/** The agent that a node's next run begins with. */
export const agentToStart = (
  { agents }: Core,
  { resumption }: StoredNode,
  command: string[] | null,
): Agent | undefined =>
  resumption?.conversation ? agents.named(resumption.agent) : agentAt(agents.all(), command?.[0] ?? "");

/** What a node's pane runs: its conversation if it has one, or else the command, or else a shell. */
export async function launchOf(
  core: Core,
  { session, folder, resumption }: StoredNode,
  command: string[] | null,
): Promise<Launch> {
  const handle = core.machines.get(session.machine);
  const isHere = handle === core.machines.local;
  const shell = isHere ? core.settings.values["terminal.shell"] : null;
  const launch = {
    run: session.life,
    folder,
    command,
    shell,
    variables: isHere ? core.paneVariables : {},
    resuming: false,
    replay: null,
  };
  if (resumption?.conversation) {
    const resume = agentCommand(
      core.agents.named(resumption.agent),
      // Its transcript is below the home that it ran with, which need not be the login shell's.
      { ...resumption, variables: { ...resumption.variables, HOME: resumption.home } },
      await core.agents.kit(handle),
    );
    return { ...launch, folder: resumption.folder, command: resume, resuming: true };
  }

  const [program = "", ...flags] = command ?? [];
  const agent = agentAt(core.agents.all(), program);
  if (!agent?.integration) return launch;
  const start = { launcher: [program], flags, variables: {}, conversation: null };
  return { ...launch, command: agentCommand(agent, start, await core.agents.kit(handle)) };
}

/** Gives a node its next run. The ledger and the node have it before tmux does. */
export function beginRun(core: Core, node: StoredNode): StoredNode {
  const next = { ...node, session: { ...node.session, life: newId() } };
  core.ledger.openRun(next.session, core.clock.now());
  core.layout.saveNodes(next);
  return next;
}

export function draftNode(core: Core, project: Project, wanted: NewNode): StoredNode {
  if (core.layout.nodes().length >= LIMITS.nodes)
    throw new Error(`A profile holds at most ${LIMITS.nodes} nodes.`);

  const id = newId(4);
  const program = wanted.command?.[0] ?? wanted.resumption?.agent ?? "";
  const stem = agentAt(core.agents.all(), program)?.label ?? program.split("/").at(-1)?.slice(0, 40).trim();
  return {
    id,
    projectId: project.id,
    title: wanted.title ?? nextTitle(core.layout, project.id, stem || "Terminal"),
    frame: wanted.frame ?? freeFrame(core.layout.nodes(project.id).map(({ frame }) => frame)),
    folder: wanted.folder,
    session: {
      machine: project.machine,
      socket: core.machines.get(project.machine).socket,
      name: `nt-${id}`,
      life: "",
    },
    resumption: wanted.resumption ?? null,
    pinned: false,
    sleep: null,
  };
}

export async function startSession(core: Core, node: StoredNode, launch: Launch): Promise<void> {
  const handle = core.machines.get(node.session.machine);
  const { tmux, observer } = handle;
  const { socket, name, machine } = node.session;
  const historyLines = core.settings.values["terminal.scrollback"];
  await tmux.start(
    { socket, name, size: cellsOf(node.frame), historyLines, stamp: stampOf(core, node), launch },
    () => observer.list(),
    async () => needsOwnScope(await readLogins(handle.machine, null)),
  );
  const session = await observer.find(node.session);
  if (!session) throw new Error("The session was gone as soon as it had started.");
  core.ledger.openRun({ ...session, machine }, core.clock.now());
  // The session runs whether or not this can be told, and `doctor` names the cause.
  if (keptLogins(core, handle)?.serverPid !== listedServer(handle))
    await refreshLogins(core, handle).catch(() => {});
}

export async function createNode(core: Core, project: Project, wanted: NewNode): Promise<StoredNode> {
  const { command = null } = wanted;
  if (command && Buffer.byteLength(quote(quote(...command))) > LIMITS.commandBytes) {
    throw new Error(`The command is longer than ${LIMITS.commandBytes} bytes. Put it in a script.`);
  }
  const { tmux, observer } = core.machines.get(project.machine);
  const node = beginRun(core, draftNode(core, project, wanted));
  let askedTmux = false;
  try {
    await inSessionQueue(core, node.session, () =>
      core.states.during(node.id, "starting", async () => {
        const [launch, listings] = await Promise.all([
          launchOf(core, node, command),
          observer.list(),
          tmux.version(),
        ]);
        unwrap(listings[node.session.socket]);
        await startInTurn(core, agentToStart(core, node, command), node.session, () => {
          askedTmux = true;
          return startSession(core, node, launch);
        });
      }),
    );
    return node;
  } catch (error) {
    // A start that timed out may have left a session. If tmux cannot say, the node stays to claim it.
    if (askedTmux)
      await killSession(core, node.session, { by: "Moorage", reason: "Its start failed." }).catch(() => {});
    else core.layout.removeNode(node.id);
    throw new Error(`The terminal could not be started. ${reasonOf(error)}`);
  }
}
