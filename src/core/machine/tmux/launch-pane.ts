import type { Socket } from "../../../protocol/names.ts";
import { newId } from "../../support/ids.ts";
import type { RunResult } from "../../support/programs.ts";
import { TMUX_TIMEOUT_MS } from "../../tmux/command.ts";
import { paneArgv, paneScript } from "../../tmux/launch.ts";
import type { Machine } from "../machine.ts";
import type { Step } from "./start.ts";

/** A pane's script may hold its whole scrollback. */
const LARGE_INPUT = { length: 1024 * 1024, timeoutMs: 60_000 };

/** Hands a pane its script in a buffer, in the same call of tmux that makes the pane. */
export async function launchPane(
  machine: Machine,
  socket: Socket,
  { launch, commands }: Step,
  flags?: string[],
): Promise<RunResult> {
  const { tmuxClients } = machine;
  const buffer = `moorage-${newId(4)}`;
  const argv = paneArgv(launch.run, tmuxClients.programOf(socket), buffer);
  const input = paneScript(launch);
  const timeoutMs = input.length > LARGE_INPUT.length ? LARGE_INPUT.timeoutMs : TMUX_TIMEOUT_MS;
  const all = [["load-buffer", "-b", buffer, "-"], ...commands(argv)];
  let result: RunResult | undefined;
  try {
    result = await machine.run(tmuxClients.argv(socket, all, flags), { timeoutMs, input });
    return result;
  } finally {
    // Any pane could read a buffer that was left behind.
    if (result?.status !== 0 || result.stdout)
      await machine
        .run(tmuxClients.argv(socket, [["delete-buffer", "-b", buffer]]), { timeoutMs: TMUX_TIMEOUT_MS })
        .catch(() => {});
  }
}
