import { posix } from "node:path";
import type { RunId } from "../../protocol/names.ts";
import { fingerprint } from "../support/ids.ts";
import { quote, type Runner, runScript } from "../support/programs.ts";
import { NOT_RESUMED } from "../tmux/launcher.ts";

/**
 * The last time that a pane opened a conversation on a machine, whichever profile asked for it.
 *
 * Openings are numbered links beside tmux's sockets, where a link can be made even if the home is read-only or the disk
 * is full. Whoever has found the last one to be over gives a pane the next number, which only one pane can take. None
 * is ever given back, since it counts only while its pane has that conversation, so a crash leaves nothing held.
 */
export type Opening = {
  /** The links' path, less their number. */
  stem: string;
  /** 0 if there has been none. */
  number: number;
  opener: { run: RunId; slot: string } | null;
};

const LIST = `for link in "$1".*; do [ ! -L "$link" ] || echo "\${link##*.} $(readlink "$link")"; done`;

export async function lastOpening(
  machine: Runner,
  socketPath: string,
  conversation: string,
): Promise<Opening> {
  const stem = posix.join(posix.dirname(socketPath), `.moorage-opened-${fingerprint(conversation, 16)}`);
  const links = [...(await runScript(machine, LIST, [stem], 5000)).matchAll(/^(\d+) (?:(\S+) (\S+))?/gm)];
  const [, number = 0, run, slot] = links.sort((a, b) => Number(b[1]) - Number(a[1]))[0] ?? [];
  return { stem, number: Number(number), opener: run && slot ? { run: run as RunId, slot } : null };
}

/**
 * The code with which a pane takes the next opening, or exits. Earlier links are removed, so a pane that comes very
 * late can make its own again, and must look for later ones. Where no link can be made, the pane goes on.
 */
export function takeNextOpening({ stem, number }: Opening, slot: string): string {
  const next = number + 1;
  return `(
  stem=${quote(stem)}
  ln -s "$MOORAGE_RUN "${quote(slot)} "$stem.${next}" || [ ! -L "$stem.${next}" ] || exit 1
  for link in "$stem".*; do [ ! -L "$link" ] || [ "\${link##*.}" -le ${next} ] || exit 1; done
  [ ! -L "$stem.${next}" ] || rm -f "$stem.${number}" || :
) 2>/dev/null || exit ${NOT_RESUMED.openedElsewhere}`;
}
