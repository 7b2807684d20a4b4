import { pauseProcess } from "../../reclaiming/pause.ts";
import type { Handler } from "../handler.ts";

export const processPause: Handler<"process.pause"> = async (
  core,
  { machine, process, paused },
  { cause },
) => {
  await pauseProcess(core, machine, process, paused, cause);
  return {};
};
