import { newId } from "../support/ids.ts";
import { type Runner, runScript, tryScript } from "../support/programs.ts";

export const isTerminalDevice = (path: string | null | undefined): path is string =>
  /^\/dev\/(pts\/|tty)/.test(path ?? "");

/**
 * When a program last read from a terminal and wrote to it, by that machine's clock. Linux moves each only once in eight
 * seconds, so that nobody can time another's keys.
 */
export type TerminalTimes = { typedAt: number; printedAt: number };

/** After this long, any further byte would move `printedAt`. */
export const QUIET_MS = 10_000;

/** A Mac's PATH may have GNU's stat first. */
const GLANCE = `fence=$1 terminals=$2; shift 2
[ -z "$terminals" ] || if [ -d /proc/self ]; then stat -c '%n %X %Y' $terminals; else /usr/bin/stat -f '%N %a %m' $terminals; fi 2>/dev/null
date +%s
for file; do printf %s "$fence"; [ ! -f "$file" ] || head -c 100000 "$file"; done 2>/dev/null
exit 0`;

/** One look at some terminals and small files. A file that is missing reads as empty. */
export async function glanceAt(machine: Runner, terminals: string[], paths: string[]) {
  const fence = newId();
  const output = await runScript(machine, GLANCE, [fence, terminals.join(" "), ...paths]);
  const [head = "", ...texts] = output.split(fence);
  const times = [...head.matchAll(/^(\S+) (\d+) (\d+)$/gm)].map(([, path, typed, printed]) => {
    return [path, { typedAt: Number(typed) * 1000, printedAt: Number(printed) * 1000 }] as const;
  });
  return {
    now: Number(/^\d+$/m.exec(head)?.[0]) * 1000,
    terminals: new Map<string | undefined, TerminalTimes>(times),
    files: new Map(paths.map((path, index) => [path, texts[index]])),
  };
}

/** A program that reads key by key takes its terminal out of line mode. */
export async function readsKeys(machine: Runner, terminal: string): Promise<boolean> {
  const { stdout } = await tryScript(machine, 'stty -a <"$1"', [terminal], 5000);
  return /(^|\s)-icanon\b/.test(stdout);
}

/** Reports of keys, the mouse, the focus and the colour scheme off, and the cursor, wrapping and plain text back. */
const MODES_OFF = "<u >4;0m ?1000l ?1002l ?1003l ?1006l ?1004l ?2031l ?2004l ?25h ?7h 0m".split(" ");

/**
 * Undoes what a full-screen program has set, which it may not do itself when it is ended. This comes before its end,
 * since the shell then sets modes of its own. Leaving the alternate screen twice would move the cursor.
 */
export async function resetTerminal(machine: Runner, terminal: string, leavesAlternate: boolean) {
  const codes = [...MODES_OFF, ...(leavesAlternate ? ["?1049l"] : [])].map((code) => `\x1b[${code}`);
  const script = `printf %s "$2" >"$1" && stty icanon echo isig iexten icrnl opost <"$1"`;
  await runScript(machine, script, [terminal, `${codes.join("")}\x1b]2;\x07`], 5000);
}
