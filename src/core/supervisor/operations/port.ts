import type { SessionRef } from "../../../protocol/names.ts";
import { describeSessions } from "../../policy/sweep.ts";
import type { MachineHandle } from "../../sessions/handle.ts";
import type { Core } from "../core.ts";
import type { Handlers } from "../dispatcher.ts";

async function sessionOnPort({ reader, clock }: Core, handle: MachineHandle, port: number) {
  const sessions = describeSessions(await reader.read(handle, "full"), clock.now());
  return sessions.find(({ ports }) => ports?.includes(port))?.ref ?? null;
}

export const handlers: Handlers<"port"> = {
  async "port.forward"(core, { port, ahead = false, ...input }) {
    const handle = core.machines.get(input.machine);
    const { machine } = handle;
    if (!core.isResident)
      throw new Error("A forward lasts only as long as a supervisor, and none is running.");
    // The session is only a label, so a forward does without one.
    const session: SessionRef | null =
      input.session ?? (await sessionOnPort(core, handle, port).catch(() => null));
    return core.forwards.start(machine, port, session, ahead);
  },

  "port.stop": ({ machines, forwards }, { machine, port }) => ({
    localPort: forwards.stop(machines.get(machine).machine, port),
  }),

  "port.list": ({ forwards }) => ({ forwards: forwards.all() }),
};
