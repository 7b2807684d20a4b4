import type { Socket } from "../../../protocol/names.ts";
import { newId } from "../../support/ids.ts";
import { TMUX_TIMEOUT_MS } from "../../tmux/command.ts";
import type { Machine } from "../machine.ts";

/** tmux takes a list of commands in one message of 16 kB. */
const SCREENS_AT_ONCE = 100;

/** What each pane shows, with its colours. Null for one that could not be read. */
export async function readScreens(
  machine: Machine,
  socket: Socket,
  paneIds: string[],
): Promise<(string | null)[]> {
  const fence = newId();
  const screens: (string | null)[] = [];
  while (screens.length < paneIds.length) {
    const ids = paneIds.slice(screens.length, screens.length + SCREENS_AT_ONCE);
    const captures = ids.flatMap((id) => [
      ["capture-pane", "-p", "-e", "-t", id],
      ["display-message", "-p", fence],
    ]);
    const result = await machine.run(machine.tmuxClients.argv(socket, captures), {
      timeoutMs: TMUX_TIMEOUT_MS,
    });
    const read = result.stdout.split(`${fence}\n`).slice(0, -1);
    // tmux stops at a pane that has gone.
    const unread =
      read.length === ids.length ? 0 : /find pane/.test(result.stderr) ? 1 : ids.length - read.length;
    screens.push(...read, ...Array.from({ length: unread }, () => null));
  }
  return screens;
}
