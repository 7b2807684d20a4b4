import { plural } from "../../protocol/format.ts";
import type { Socket } from "../../protocol/names.ts";
import { LOCAL, SOCKETS } from "../../protocol/places.ts";
import { attempt, unwrap } from "../../protocol/reply.ts";
import { sleepSession } from "../lifecycle/sleep.ts";
import { type Candidate, whyLossy, whyNotOurs } from "../policy/spare.ts";
import { wakeAll } from "../reclaiming/wake-all.ts";
import type { MachineHandle } from "../sessions/machines.ts";
import { CHEAP } from "../sessions/observer.ts";
import type { Core } from "../supervisor/core.ts";
import { pollUntil } from "../support/poll.ts";
import { TMUX_TIMEOUT_MS } from "../tmux/command.ts";
import { isOursToShow } from "../tmux/listing.ts";
import type { Mend, Trouble } from "./trouble.ts";

const CAUSE = { by: "a move", reason: "It is moving to a new tmux server." };

export const HOW_TO_MOVE =
  "Put the sessions to sleep that lose nothing by it, and wake them on a new server once the old one is empty.";

const objection = (session: Candidate) => whyNotOurs(session, "ours") ?? whyLossy(session);

/** Returns why each of the others stays. */
async function sleepWhatIsSafe(core: Core, { machine, observer }: MachineHandle, socket: Socket) {
  const staying: string[] = [];
  for (const session of unwrap((await observer.list())[socket]).sessions) {
    const { name, life } = session;
    const slept = await attempt(() => {
      if (!isOursToShow(session)) throw new Error("It belongs to another program.");
      const request = { cause: CAUSE, objection, unlessAttached: false };
      return sleepSession(core, { machine: machine.id, socket, name, life }, request);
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

const asleepForMove = ({ layout, states }: Core, { machine }: MachineHandle, socket: Socket) =>
  layout
    .nodes()
    .filter(({ session }) => session.machine === machine.id && session.socket === socket)
    .filter((node) => node.sleep?.reason === CAUSE.reason && states.of(node).state === "asleep");

async function wakeMoved(core: Core, handle: MachineHandle, socket: Socket): Promise<string> {
  const { woken, left, reasons } = await wakeAll(core, asleepForMove(core, handle, socket), CAUSE.by);
  const outcome = `${plural(woken, "session")} woke after the move.`;
  if (left > 0) throw new Error([outcome, `${left} did not wake.`, ...reasons].join(" "));
  return outcome;
}

/** tmux has one server a socket, and it exits with its last session. Those of an earlier try wake too. */
async function moveOver(core: Core, handle: MachineHandle, socket: Socket, askerPid?: number) {
  if (askerPid && handle.machine.id === LOCAL) await assertAskedFromOutside(handle, socket, askerPid);
  const server = async () => unwrap((await handle.observer.list())[socket]).serverPid;
  const old = await server();
  const staying = await sleepWhatIsSafe(core, handle, socket);
  if (staying.length > 0 || !(await pollUntil(async () => (await server()) !== old, TMUX_TIMEOUT_MS))) {
    const { length } = asleepForMove(core, handle, socket);
    const waiting = `${plural(length, "session")} will sleep until this is done again with the old server empty.`;
    throw new Error(["The old tmux server still runs.", ...staying, ...(length ? [waiting] : [])].join(" "));
  }
  return `The old tmux server is gone. ${await wakeMoved(core, handle, socket)}`;
}

const inTurn = (core: Core, { machine }: MachineHandle, work: () => Promise<string>) =>
  core.sessionQueue.run(`move on ${machine.id}`, work);

const moveId = (socket: Socket) => `move ${socket}`;

export const offerToMove = (core: Core, handle: MachineHandle, socket: Socket): Mend => ({
  id: moveId(socket),
  action: "Sleep and move over",
  putsToSleep: true,
  apply: (askerPid) => inTurn(core, handle, () => moveOver(core, handle, socket, askerPid)),
});

/** Sessions that a move left asleep, where none of `others` offers it any more, as when the old server has exited. */
export function unfinishedMoves(core: Core, handle: MachineHandle, others: Trouble[]): Trouble[] {
  return SOCKETS.flatMap((socket) => {
    const { length } = asleepForMove(core, handle, socket);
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
        apply: () => inTurn(core, handle, () => wakeMoved(core, handle, socket)),
      },
    };
  });
}
