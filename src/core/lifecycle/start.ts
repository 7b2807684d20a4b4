import { LIMITS } from "../../protocol/limits.ts";
import { reasonOf, unwrap } from "../../protocol/reply.ts";
import type { Frame, Project } from "../../protocol/workspace.ts";
import { resolveFolder } from "../machine/folders.ts";
import { livePanes, type Stamp } from "../machine/snapshot.ts";
import { findSession } from "../sessions/observer.ts";
import type { StoredNode } from "../store/layout.ts";
import type { Core } from "../supervisor/core.ts";
import { newId } from "../support/ids.ts";
import { quote } from "../support/quote.ts";
import type { Launch } from "../tmux/launch.ts";
import { endSession, inSessionQueue } from "./end-session.ts";
import { cellsOf, freeFrame, nextTitle } from "./placement.ts";

export const HISTORY_LINES = 50_000;

export type NewNode = { folder: string; title?: string; frame?: Frame; command?: string[] };

export const stampOf = (core: Core, { session, title }: StoredNode): Stamp => ({
  run: session.life,
  profile: core.layout.profileId,
  title,
});

function launchOf(core: Core, node: StoredNode, command: string[] | null): Launch {
  const isHere = node.session.machine === core.machines.local.machine.id;
  return {
    run: node.session.life,
    folder: node.folder,
    command,
    shell: null,
    variables: isHere ? core.paneVariables : {},
  };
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
  const { socket } = core.machines.get(project.machine);
  const program = wanted.command?.[0]?.split("/").at(-1)?.slice(0, 40).trim();
  return {
    id,
    projectId: project.id,
    title: wanted.title ?? nextTitle(core.layout, project.id, program || "Terminal"),
    frame: wanted.frame ?? freeFrame(core.layout.nodes(project.id).map(({ frame }) => frame)),
    folder: wanted.folder,
    session: { machine: project.machine, socket, name: `nt-${id}`, life: "" },
  };
}

async function startSession(core: Core, node: StoredNode, command: string[] | null): Promise<void> {
  const { tmux, observer } = core.machines.get(node.session.machine);
  const { socket, name } = node.session;
  const launch = launchOf(core, node, command);
  const session = {
    socket,
    name,
    size: cellsOf(node.frame),
    historyLines: HISTORY_LINES,
    stamp: stampOf(core, node),
    launch,
  };
  await tmux.start(session, () => observer.list());
  if (!(await observer.find(node.session)))
    throw new Error("The session was gone as soon as it had started.");
}

export async function createNode(core: Core, project: Project, wanted: NewNode): Promise<StoredNode> {
  const { command = null } = wanted;
  if (command && Buffer.byteLength(quote(quote(...command))) > LIMITS.commandBytes) {
    throw new Error(`The command is longer than ${LIMITS.commandBytes} bytes. Put it in a script.`);
  }
  const { tmux, observer } = core.machines.get(project.machine);
  const draft = draftNode(core, project, wanted);
  const node = beginRun(core, draft);
  let askedTmux = false;
  try {
    await inSessionQueue(core, node.session, () =>
      core.states.during(node.id, "starting", async () => {
        await tmux.version();
        unwrap((await observer.list())[node.session.socket]);
        askedTmux = true;
        await startSession(core, node, command);
      }),
    );
    return node;
  } catch (error) {
    // A start that timed out may have left a session. If tmux cannot say, the node stays to claim it.
    if (askedTmux) await endSession(core, node.session).catch(() => {});
    else core.layout.removeNode(node.id);
    throw new Error(`The terminal could not be started. ${reasonOf(error)}`);
  }
}

/** Starts a new run for a node that is asleep or exited. A live one is left as it is. */
export function wakeNode(core: Core, nodeId: string): Promise<void> {
  return inSessionQueue(core, core.layout.node(nodeId).session, async () => {
    const { session: ref, folder } = core.layout.node(nodeId);
    const { machine, tmux, observer } = core.machines.get(ref.machine);
    const listings = await observer.list();
    const session = findSession(listings, ref);
    if (session && livePanes(session).length > 0) return;
    if (!session && unwrap(listings[ref.socket]).sessions.some(({ name }) => name === ref.name)) {
      throw new Error(`Another session is now named ${ref.name}. End or rename it, and then wake this node.`);
    }

    await core.states.during(nodeId, "starting", async () => {
      await resolveFolder(machine, folder);
      const last = core.layout.node(nodeId);
      const node = beginRun(core, last);
      if (!session) return startSession(core, node, null);
      try {
        await tmux.respawn(session, stampOf(core, node), launchOf(core, node, null));
      } finally {
        if (await observer.find(ref)) core.layout.saveNodes(last);
      }
    });
  });
}
