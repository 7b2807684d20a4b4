import { plural } from "../../protocol/format.ts";
import type { Socket } from "../../protocol/names.ts";
import { attempt, unwrap } from "../../protocol/reply.ts";
import { sleepSession } from "../lifecycle/sleep.ts";
import { type Candidate, whyLossy, whyNotOurs } from "../policy/spare.ts";
import { wakeAll } from "../reclaiming/wake-all.ts";
import type { MachineHandle } from "../sessions/machines.ts";
import type { Core } from "../supervisor/core.ts";
import { pollUntil } from "../support/poll.ts";
import { TMUX_TIMEOUT_MS } from "../tmux/command.ts";
import { isOursToShow } from "../tmux/listing.ts";
import type { Trouble } from "./trouble.ts";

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

/** tmux has one server a socket, and it exits with its last session. Those of an earlier try wake too. */
async function moveOver(core: Core, handle: MachineHandle, socket: Socket): Promise<string> {
  const server = async () => unwrap((await handle.observer.list())[socket]).serverPid;
  const old = await server();
  const staying = await sleepWhatIsSafe(core, handle, socket);
  const moving = core.layout
    .nodes()
    .filter(({ session }) => session.machine === handle.machine.id && session.socket === socket)
    .filter(({ sleep }) => sleep?.reason === CAUSE.reason);
  if (staying.length > 0 || !(await pollUntil(async () => (await server()) !== old, TMUX_TIMEOUT_MS))) {
    const waiting = `${plural(moving.length, "session")} will wake when this is done again with the old server empty.`;
    throw new Error(["The old tmux server still runs.", ...staying, waiting].join(" "));
  }
  const { woken, left, reasons } = await wakeAll(core, moving, CAUSE.by);
  const outcome = `The old tmux server is gone, and ${plural(woken, "session")} woke on a new one.`;
  if (left > 0) throw new Error([outcome, `${left} did not wake.`, ...reasons].join(" "));
  return outcome;
}

export const offerToMove = (core: Core, handle: MachineHandle, socket: Socket): Trouble["mend"] => ({
  action: "Sleep and move over",
  apply: () => core.sessionQueue.run(`move on ${handle.machine.id}`, () => moveOver(core, handle, socket)),
});
