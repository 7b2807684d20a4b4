import { z } from "zod";
import { SOCKETS } from "../../protocol/places.ts";
import type { Machine } from "../machine/machine.ts";
import { newId } from "../support/ids.ts";
import { quote, runScript } from "../support/programs.ts";
import { STAND_INS } from "./stand-ins.ts";
import { RESIDENTS } from "./witness.ts";

const Facts = z.object({
  folder: z.string().startsWith("/"),
  system: z.string().min(1),
  release: z.string(),
  shell: z.string(),
  home: z.string(),
  user: z.string(),
  host: z.string(),
  node: z.string(),
  perl: z.string(),
  setsid: z.string(),
});

/** A private folder on a machine, with what was found there. A program that is missing is an empty text. */
export type Stage = z.infer<typeof Facts>;

const FACTS: Record<keyof Stage, string> = {
  folder: "pwd -P",
  system: "uname -s",
  release: "uname -rm",
  shell: 'echo "${SHELL##*/}"',
  home: 'echo "$HOME"',
  user: "id -un",
  host: "uname -n",
  // Only a Mac needs it. Its real path, since a version manager's shim would look in the private home.
  node: '[ "$(uname -s)" = Darwin ] && node -p process.execPath',
  perl: "perl -MSocket -e 1 && command -v perl",
  setsid: "command -v setsid",
};

const CLEAR_SECONDS = 8;

/** Ends the private tmux servers, by the paths of their sockets. Prints the pids that then still work in the folder. */
const CLEAR = `root=\${0%/*}; cd /; rm -f "$root/running"
${RESIDENTS}
for socket in ${SOCKETS.map((socket) => `"$root"/tmux-*/${socket}`).join(" ")}; do
  [ ! -S "$socket" ] || tmux -S "$socket" kill-server 2>/dev/null
done
waited=0
while left=$(residents "$root") || { rm -rf "$root"; exit 1; }; [ -n "$left" ] && [ $((waited += 1)) -le ${CLEAR_SECONDS} ]; do sleep 1; done
for socket in "$root"/tmux-*/*; do
  [ ! -S "$socket" ] || left="$left $(tmux -S "$socket" display-message -p '#{pid}' 2>/dev/null)"
done
rm -rf "$root" && echo $left
`;

/** Clears up after a Moorage that was killed or cut off: once its process is gone, or else after so many seconds. */
const KEEPER = `root=\${0%/*}; waited=0
while [ -e "$root/running" ]; do
  if [ -n "$1" ]; then kill -0 "$1"; else [ $((waited += 1)) -le "$2" ]; fi || exec /bin/sh "$root/clear"
  sleep 1
done
`;

/** A system's own profile may reset the PATH, and the user's, which would add tmux again, is not read. */
const PROFILE = `printf "export PATH='%s'; unset CLAUDE_CONFIG_DIR\\n" "$(printf %s "$PATH" | sed "s/'/'\\\\\\\\''/g")" | tee .profile >.zshrc`;

/** Not below `TMPDIR`, which on macOS is too long for a socket's path. */
export const newStagePath = (): string => `/tmp/moorage-self-test-${newId(6)}`;

export async function openStage(machine: Machine, path: string, keepSeconds: number): Promise<Stage> {
  const files = Object.entries({ clear: CLEAR, keeper: KEEPER, running: "", ...STAND_INS });
  const script = [
    'umask 077; mkdir "$1" && cd -P "$1" || exit 1',
    ...files.map(([name, text]) => `printf %s ${quote(text)} >${name} || { rm -rf "$1"; exit 1; }`),
    PROFILE,
    'nohup /bin/sh "$PWD/keeper" "$2" "$3" >/dev/null 2>&1 &',
    ...Object.values(FACTS).map((command) => `printf '%s\\000' "$({ ${command}; } 2>/dev/null)"`),
  ].join("\n");
  const owner = machine.can.seeSupervisor ? String(process.pid) : "";
  const values = (await runScript(machine, script, [path, owner, String(keepSeconds)])).split("\0");
  return Facts.parse(Object.fromEntries(Object.keys(FACTS).map((name, index) => [name, values[index]])));
}

/** Removes the folder, if it was made. Returns the pids of what was started there and has not ended. */
export async function clearStage(machine: Machine, path: string): Promise<number[]> {
  const script =
    '[ -d "$1" ] && [ -O "$1" ] && [ ! -h "$1" ] || exit 0; cd -P "$1" && exec /bin/sh "$PWD/clear"';
  return (await runScript(machine, script, [path], 30_000)).split(/\s+/).filter(Boolean).map(Number);
}
