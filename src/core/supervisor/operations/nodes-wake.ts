import { wakeAll } from "../../reclaiming/wake-all.ts";
import type { Handler } from "../handler.ts";

export const nodesWake: Handler<"nodes.wake"> = (core, { nodeIds }, { cause }) =>
  wakeAll(
    core,
    core.layout.nodes().filter(({ id }) => nodeIds.includes(id)),
    cause.by,
  );
