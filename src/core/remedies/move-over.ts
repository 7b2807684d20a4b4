import { plural } from "../../protocol/format.ts";
import type { Socket } from "../../protocol/names.ts";
import { SOCKETS } from "../../protocol/places.ts";
import { attempt, unwrap } from "../../protocol/reply.ts";
import type { Sleeps } from "../lifecycle/sleep.ts";
import type { Wakes } from "../lifecycle/wake.ts";
import { whyLossy, whyNotOurs } from "../policy/spare.ts";
import type { MachineHandle } from "../sessions/handle.ts";
import type { NodeStates } from "../sessions/node-states.ts";
import { CHEAP } from "../sessions/observer.ts";
import type { SessionView } from "../sessions/view.ts";
import type { Layout } from "../store/layout.ts";
import { pollUntil } from "../support/clock.ts";
import { TMUX_TIMEOUT_MS } from "../tmux/command.ts";
import { isOursToShow } from "../tmux/session.ts";
import type { Mend, Trouble } from "./trouble.ts";

export type MoveParts = { layout: Layout; states: NodeStates; sleeps: Sleeps; wakes: Wakes };

const CAUSE = { by: "a move", reason: "It is moving to a new tmux server." };

export const HOW_TO_MOVE =
  "Put the sessions to sleep that lose nothing by it, and wake them on a new server once the old one is empty.";

const objection = (session: SessionView) => whyNotOurs(session, "ours") ?? whyLossy(session);

/** Returns why each of the others stays. */
async function sleepWhatIsSafe(sleeps: Sleeps, handle: MachineHandle, socket: Socket) {
  const { machine, observer } = handle;
  const staying: string[] = [];
  for (const session of unwrap((await observer.list())[socket]).sessions) {
    const { name, run } = session;
    const slept = await attempt(() => {
      if (!isOursToShow(session)) throw new Error("It belongs to another program.");
      const request = { cause: CAUSE, objection, unlessAttached: false };
      return sleeps.sleep(handle, { machine: machine.id, socket, name, run }, request);
    });
    if (!slept.ok) staying.push(`${name}: ${slept.reason}`);
  }
  return staying;
}

/** A command in one of the sessions would either keep it awake, or lose its terminal halfway. */
async function assertAskedFromOutside({ observer }: MachineHandle, socket: Socket, askerPid: number) {
  const { groups } = unwrap((await observer.observe(CHEAP)).account);
  for (const { origin, members, shared } of groups.values()) {
    if (origin.live?.socket === socket && [...members, ...shared].some(({ row }) => row.pid === askerPid))
      throw new Error(
        `Nothing was moved, since this command runs in ${origin.live.name}, which has to move too. Run it in a terminal outside Moorage, or use the button in the window.`,
      );
  }
}

const asleepForMove = ({ layout, states }: MoveParts, { machine }: MachineHandle, socket: Socket) =>
  layout
    .nodesOn(machine.id)
    .filter(({ session }) => session.socket === socket)
    .filter((node) => node.sleep?.reason === CAUSE.reason && states.of(node).state === "asleep");

async function wakeMoved(parts: MoveParts, handle: MachineHandle, socket: Socket): Promise<string> {
  const { woken, left, reasons } = await parts.wakes.wakeAll(
    handle,
    asleepForMove(parts, handle, socket),
    CAUSE.by,
  );
  const outcome = `${plural(woken, "session")} woke after the move.`;
  if (left > 0) throw new Error([outcome, `${left} did not wake.`, ...reasons].join(" "));
  return outcome;
}

/** tmux has one server a socket, and it exits with its last session. Those of an earlier try wake too. */
async function moveOver(parts: MoveParts, handle: MachineHandle, socket: Socket, askerPid?: number) {
  if (askerPid && handle.machine.can.seeSupervisor) await assertAskedFromOutside(handle, socket, askerPid);
  const server = async () => unwrap((await handle.observer.list())[socket]).serverPid;
  const old = await server();
  const staying = await sleepWhatIsSafe(parts.sleeps, handle, socket);
  if (staying.length > 0 || !(await pollUntil(async () => (await server()) !== old, TMUX_TIMEOUT_MS))) {
    const { length } = asleepForMove(parts, handle, socket);
    const waiting = `${plural(length, "session")} will sleep until this is done again with the old server empty.`;
    throw new Error(["The old tmux server still runs.", ...staying, ...(length ? [waiting] : [])].join(" "));
  }
  return `The old tmux server is gone. ${await wakeMoved(parts, handle, socket)}`;
}

const moveId = (socket: Socket) => `move ${socket}`;

export const offerToMove = (parts: MoveParts, handle: MachineHandle, socket: Socket): Mend => ({
  id: moveId(socket),
  action: "Sleep and move over",
  putsToSleep: true,
  apply: (askerPid) => handle.queue.run("move", () => moveOver(parts, handle, socket, askerPid)),
});

/** Sessions that a move left asleep, where none of `others` offers it any more, as when the old server has exited. */
export function unfinishedMoves(parts: MoveParts, handle: MachineHandle, others: Trouble[]): Trouble[] {
  return SOCKETS.flatMap((socket) => {
    const { length } = asleepForMove(parts, handle, socket);
    if (length === 0 || others.some(({ mend }) => mend?.id === moveId(socket))) return [];
    return {
      name: `move of ${socket}`,
      machine: handle.machine.id,
      status: "warning",
      title: `A move is not finished on ${handle.machine.label}`,
      cause: `It has left ${plural(length, "session")} asleep.`,
      remedy: "The old tmux server is no longer in the way.",
      mend: {
        id: `wake ${socket}`,
        action: "Wake them",
        apply: () => handle.queue.run("move", () => wakeMoved(parts, handle, socket)),
      },
    };
  });
}

/** Servers that have outlived both an upgrade of tmux and their own program. */
export function oldServerTroubles(parts: MoveParts, handle: MachineHandle): Trouble[] {
  return SOCKETS.flatMap((socket) => {
    const gap = handle.tmux.gaps.get(socket);
    const listing = handle.observer.listings?.[socket];
    if (!gap || !listing?.ok || listing.serverPid !== gap.serverPid) return [];
    return {
      name: `version of ${socket}`,
      machine: handle.machine.id,
      status: gap.canAttach ? "warning" : "broken",
      title: `tmux was upgraded on ${handle.machine.label}`,
      cause: gap.cause,
      remedy: HOW_TO_MOVE,
      mend: offerToMove(parts, handle, socket),
    };
  });
}
