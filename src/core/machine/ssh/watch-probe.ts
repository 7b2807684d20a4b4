import { SOCKETS } from "../../../protocol/places.ts";
import { cksum } from "../../support/cksum.ts";
import { outputOf, quote } from "../../support/programs.ts";
import { TMUX_TIMEOUT_MS } from "../../tmux/command.ts";
import { LIST_WATCHED } from "../../tmux/listing.ts";
import type { QuickLook } from "../machine.ts";
import type { TmuxClients } from "../tmux/clients.ts";
import { programScript } from "./remote-command.ts";
import type { Probe } from "./system.ts";

const LONGEST_FILE = 65_536;

/**
 * Has a checksum travel in place of the list. It is held against a listing, and not against the checksum before it:
 * a title may come and go between two looks, and a listing in between would keep it for good.
 */
export function tmuxProbe(clients: TmuxClients): Probe<QuickLook["outdates"], "digest"> {
  const lists = SOCKETS.map(
    (socket) => `(\n${programScript(clients.argv(socket, LIST_WATCHED), { timeoutMs: TMUX_TIMEOUT_MS })}\n)`,
  );
  return {
    sections: { digest: `{ ${lists.join("; ")}; } 2>&1 | cksum` },
    read:
      ({ digest }) =>
      (listings) => {
        const watched = SOCKETS.map((socket) => (listings?.[socket].ok ? listings[socket].watched : null));
        return watched.includes(null) || Number.parseInt(digest.stdout, 10) !== cksum(watched.join(""));
      },
  };
}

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
