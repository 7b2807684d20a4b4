import type { FreeStep } from "../../protocol/reclaiming.ts";
import { call } from "../connection/connection.ts";
import type { Outcome } from "./receipt.ts";

/** One step at a time, so that the rest can still be stopped. The supervisor judges each again. */
export async function* carryOut(
  machine: string,
  steps: FreeStep[],
  stop: AbortSignal,
): AsyncGenerator<Outcome> {
  for (const step of steps) {
    if (stop.aborted) return;
    const reply =
      step.action === "sleep"
        ? await call("session.sleep", { session: step.session, mode: "freeing" })
        : await call("processes.end", { machine, kind: "strays", processes: step.processes });
    yield { step, reply };
  }
}
