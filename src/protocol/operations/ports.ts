import { z } from "zod";
import { Forward, Port } from "../forwards.ts";
import { MachineId, SessionRef } from "../names.ts";
import { operation } from "./operation.ts";

export const portOperations = {
  "port.forward": operation(
    "write",
    "Makes a port of an SSH machine answer here, until it is stopped. With `ahead`, nothing need listen on it yet.",
    { machine: MachineId, port: Port, session: SessionRef.optional(), ahead: z.boolean().optional() },
    Forward.shape,
  ),
  "port.stop": operation(
    "write",
    "Stops a forward, and drops its connections.",
    { machine: MachineId, port: Port },
    { localPort: Port },
  ),
  "port.list": operation("read", "Every forwarded port.", {}, { forwards: z.array(Forward) }),
};
