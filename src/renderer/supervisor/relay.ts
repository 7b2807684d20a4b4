import { dequal } from "dequal/lite";
import { carriedTo } from "../../protocol/channel.ts";
import type { MachineStatus } from "../../protocol/machines.ts";
import { LOCAL } from "../../protocol/places.ts";
import type { Relay } from "../../protocol/relays.ts";
import type { Workspace } from "../../protocol/workspace.ts";
import { follow } from "../ui/stores.ts";
import type { Transport } from "./connection.ts";
import { isDown } from "./machines.ts";
import { createSupervisor, type Supervisor } from "./supervisor.ts";
import {
  followCommonTopics,
  forgetWhatGoesStale,
  storeMachines,
  storeStatuses,
  storeWorkspace,
} from "./topics.ts";

type Standing = Pick<MachineStatus, "link" | "reason">;

/** Whether a relay answers, in the terms of an SSH machine's link. */
function standingOf(
  { destination, link, reason }: Relay,
  { connection }: Supervisor,
  home: Supervisor,
): Standing {
  const { client, refusal } = connection.getState();
  if (client) return { link: link === "blip" ? "blip" : "up", reason: null };
  if (!home.connection.getState().client)
    return {
      link: "connecting",
      reason: "This computer's own supervisor, which carries it, is not answering.",
    };
  if (link === "off") return { link, reason: reason ?? "It stays so until you connect it." };
  if (isDown({ link })) return { link, reason: reason ?? `${destination} is not connected yet.` };
  if (refusal) return { link: "failed", reason: refusal.reason };
  return { link: "connecting", reason: `Moorage on ${destination} has not answered yet.` };
}

/** Its machines are named by this computer, and none of them can be reached while it cannot. */
function machinesOf({ destination }: Relay, told: MachineStatus[], standing: Standing): MachineStatus[] {
  const own = { id: LOCAL, label: destination, destination: null, reaperEntries: [], ...standing };
  const beyond = told
    .filter(({ id }) => id !== LOCAL)
    .map((each) => ({
      ...each,
      label: `${each.label} via ${destination}`,
      ...(isDown(standing) && standing),
    }));
  return [own, ...beyond];
}

function workspaceOf(relay: Relay, told: Workspace | null, { reason }: Standing): Workspace {
  const { projects = relay.projects, nodes = [], lastActiveProjectId = null } = told ?? {};
  return {
    projects: projects.map((project) => ({ ...project, open: relay.shown[project.id] ?? project.open })),
    nodes: reason === null ? nodes : nodes.map((node) => ({ ...node, state: "unreachable", note: reason })),
    lastActiveProjectId,
    isFirstStart: false,
  };
}

/**
 * The Moorage at a destination, carried by the window's own supervisor. Out of reach, it looks as an SSH machine
 * does then. Its workspace is not `loaded` until it has answered, and holds only the projects that it had last time.
 */
export function createRelaySupervisor(home: Supervisor, transport: Transport, first: Relay): Supervisor {
  const { destination } = first;
  let relay = first;
  const told = { machines: [] as MachineStatus[], workspace: null as Workspace | null };
  /** What was told on an earlier connection is no reason to attach to a terminal. */
  let isTold = false;

  const supervisor = createSupervisor(
    {
      open: () => carriedTo(destination, transport.open()),
      retriesRefusals: true,
      notConnected: `This window is not connected to Moorage on ${destination}.`,
    },
    {
      destination,
      callHome: home.call,
      follow(topics, client) {
        client.subscribe("machines", (machines) => {
          told.machines = machines;
          show();
        });
        client.subscribe("workspace", (workspace) => {
          [told.workspace, isTold] = [workspace, true];
          show();
          const projects = workspace.projects.map((project) => ({ ...project, viewport: null }));
          if (!dequal(projects, relay.projects)) void home.call("relay.remember", { destination, projects });
        });
        followCommonTopics(topics, client);
      },
    },
  );

  function show(): void {
    const standing = standingOf(relay, supervisor, home);
    isTold &&= standing.reason === null;
    const ofNodes = isTold ? standing : { ...standing, reason: standing.reason ?? "Connecting…" };
    storeMachines(supervisor, machinesOf(relay, told.machines, standing));
    storeWorkspace(supervisor, workspaceOf(relay, told.workspace, ofNodes), told.workspace !== null);
    if (standing.reason === null) return;
    forgetWhatGoesStale(supervisor, standing.reason);
    const lastSeen = supervisor.statuses.getState().all.map((status) => ({ ...status, unreachable: true }));
    storeStatuses(supervisor, lastSeen, {});
  }

  /** Its ports are forwarded by home, as those of an SSH machine. */
  function showForwards(): void {
    const own = home.forwards.getState().filter(({ machine }) => machine === relay.machine);
    supervisor.forwards.setState(
      own.map((forward) => ({ ...forward, machine: LOCAL, session: null })),
      true,
    );
  }

  show();
  showForwards();
  follow(home.forwards, supervisor.signal, showForwards);
  follow(supervisor.connection, supervisor.signal, show);
  follow(home.connection, supervisor.signal, show);
  follow(home.relays, supervisor.signal, (all) => {
    const before = relay;
    relay = all?.find((each) => each.destination === destination) ?? relay;
    if (dequal(relay, before)) return;
    show();
    if (relay.link === "up" && before.link !== "up") supervisor.retryNow();
  });
  return supervisor;
}
