import { SOCKETS } from "../../../protocol/places.ts";
import { outputOf, quote } from "../../support/programs.ts";
import { TMUX_TIMEOUT_MS } from "../../tmux/command.ts";
import type { QuickLook } from "../machine.ts";
import type { TmuxClients } from "../tmux/clients.ts";
import { programScript } from "./remote-command.ts";
import type { Probe } from "./system.ts";

const WATCHED_FORMAT =
  "#{pid} #{pane_pid} #{pane_dead} #{session_attached} #{@moorage-mail} #{pane_current_path} #{pane_title}";
const LONGEST_FILE = 65_536;

/** A checksum of what tmux shows, so that the list itself travels only when it has changed. */
export const tmuxDigest = (clients: TmuxClients): string =>
  `{ ${SOCKETS.map(
    (socket) =>
      `(\n${programScript(clients.argv(socket, [["list-panes", "-a", "-F", WATCHED_FORMAT]]), { timeoutMs: TMUX_TIMEOUT_MS })}\n)`,
  ).join("; ")}; } 2>&1 | cksum`;

/** With builtins alone, since it runs every second for every agent. */
export function filesProbe(paths: string[]): Probe<QuickLook["files"], "files"> {
  const script = `for path in ${quote(...paths)}; do
  if [ -f "$path" ] && [ -r "$path" ]; then
    printf +; while IFS= read -r line || [ -n "$line" ]; do printf '%.${LONGEST_FILE}s\\n' "$line"; done <"$path"
  fi
  printf '\\000'
done`;
  return {
    sections: { files: script },
    read({ files }) {
      const texts = outputOf("Reading the agents' files", files).split("\0");
      return new Map(paths.map((path, index) => [path, texts[index] ? texts[index].slice(1) : null]));
    },
  };
}
