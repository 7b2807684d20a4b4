import { z } from "zod";
import { LIMITS } from "../limits.ts";
import { Id, MachineId, ProcessIdentity, SessionName } from "../names.ts";
import { Outsider } from "../outside.ts";
import { Receipt } from "../sessions.ts";
import { operation } from "./operation.ts";

export const outsideOperations = {
  "outside.list": operation(
    "read",
    "This user's agents that run in no session, with their shared daemons. The largest comes first.",
    { machine: MachineId },
    { outside: z.array(Outsider) },
  ),
  "outside.import": operation(
    "write",
    "Ends outside agents where they run, and makes each a sleeping node. One that is refused does not stop the others.",
    { machine: MachineId, processes: z.array(ProcessIdentity).max(LIMITS.nodes) },
    {
      imported: z.array(z.object({ pid: z.int(), name: SessionName, nodeId: Id, projectId: Id })),
      refused: z.array(z.object({ pid: z.int(), reason: z.string() })),
      ...Receipt.shape,
    },
  ),
};
