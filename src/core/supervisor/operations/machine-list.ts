import { machineStatuses } from "../../sessions/links.ts";
import type { Handler } from "../handler.ts";

export const machineList: Handler<"machine.list"> = (core) => ({ machines: machineStatuses(core) });
