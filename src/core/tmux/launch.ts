import type { RunId } from "../../protocol/names.ts";
import { quote } from "../support/programs.ts";
import type { TmuxCommand } from "./command.ts";
import { BECOME, exportsOf } from "./environment.ts";
import { withStableKeys } from "./key-agent.ts";
import { type Command, carriersOf, launchLine } from "./launcher.ts";
import { ENTER_PANE_SCOPE } from "./scope.ts";
import { RUN_VARIABLE } from "./stamp.ts";
import { noteOpenedByShell } from "./visits.ts";

/** How one pane begins. */
export type Launch = {
  run: RunId;
  /** Names the pane from one run to the next. */
  slot: string;
  folder: string;
  /** Null for a plain shell. */
  command: Command | null;
  /** POSIX code that gives the pane its environment, and may call `moorage_become`. */
  environment: string;
  /** POSIX code that runs before the login shell, and again before the command. */
  setup: string;
  /** Printed first. */
  replay: string | null;
};

/** The second is 1 until the command is started, and then 0, or 2 if it was not found. */
const [SLOT, LAUNCHING] = ["@moorage-slot", "@moorage-launching"];

export const LAUNCH_FORMAT = `#{${SLOT}}/#{${LAUNCHING}}`;

/** A pane that we did not start takes its first ids for its slot. */
export function parseLaunch(text: string, serverPid: number, paneId: string) {
  const [slot, launching] = text.split("/");
  return {
    slot: slot || `${serverPid}${paneId}`,
    isLaunching: launching === "1",
    lacksCommand: launching === "2",
  };
}

/** For the pane that has just been given that launch. */
export const markCommands = (target: string, { slot, command }: Launch): TmuxCommand[] => [
  ["set-option", "-p", "-t", target, SLOT, slot],
  ["set-option", "-p", "-t", target, LAUNCHING, command ? "1" : "0"],
];

/** A profile may have changed `TMUX` and the `PATH` by the time that this runs. */
const CLAIM = `case $("$MOORAGE_TMUX" -S "$MOORAGE_SOCKET" display-message -p -t "$MOORAGE_PANE" '#{${LAUNCHING}}' \\; \
set-option -p -t "$MOORAGE_PANE" ${LAUNCHING} "\${MOORAGE_OUTCOME:-0}" \\; ${noteOpenedByShell("$MOORAGE_PANE")}) in 0|2) false;; esac`;

/** It runs in the pane, and not here, because only that machine knows which locales and terminal types it has. */
const TERMINAL = `case \${LC_ALL:-\${LC_CTYPE:-$LANG}} in *[Uu][Tt][Ff]*8*) ;; *)
  moorage_utf8=$(locale -a 2>/dev/null | grep -iE '^(C|en_US)\\.utf-?8$' | tail -n 1)
  unset LC_ALL LC_CTYPE; export LANG="\${moorage_utf8:-C.UTF-8}";;
esac
if infocmp tmux-256color >/dev/null 2>&1; then TERM=tmux-256color; else TERM=screen-256color; fi
export TERM COLORTERM=truecolor`;

const throughShell = (shell: string) => `exec "$SHELL" -l -i -c ${quote(launchLine(shell))}`;

/** csh takes no command as a login shell, so there the line is typed at its prompt. */
const THROUGH_SHELL = `case \${SHELL##*/} in
  bash*|zsh*) ${throughShell("bash")};;
  fish*) ${throughShell("fish")};;
  *csh) exec "$SHELL" -l;;
  *) ${throughShell("sh")};;
esac`;

/** All that a pane is to do. It may hold secrets, so it reaches the pane in a buffer, which the pane deletes at once. */
export function paneScript({ folder, command, environment, setup, replay }: Launch): string {
  const start = command
    ? `${exportsOf({ ...carriersOf(command, folder, setup), MOORAGE_CLAIM: CLAIM })}
export MOORAGE_TMUX="$moorage_tmux" MOORAGE_SOCKET="\${TMUX%,*,*}" MOORAGE_PANE="$TMUX_PANE"\n${THROUGH_SHELL}`
    : 'exec "$SHELL" -l';
  return [
    replay ? `printf '%s\\033[m\\n' ${quote(replay)}` : "",
    BECOME,
    withStableKeys(environment),
    `cd -- ${quote(folder)} || exit 1`,
    setup,
    TERMINAL,
    start,
  ].join("\n");
}

const BOOTSTRAP = `moorage_tmux=$(command -v "$1") && moorage_code=$("$moorage_tmux" save-buffer -b "$2" - \\; delete-buffer -b "$2") || exit
${ENTER_PANE_SCOPE}
eval "$moorage_code"`;

/** The pane's command, as separate arguments, which tmux runs without a shell and without expanding formats. */
export const paneArgv = (run: RunId, tmuxProgram: string, buffer: string): string[] => [
  ...["env", `${RUN_VARIABLE}=${run}`],
  ...["/bin/sh", "-c", BOOTSTRAP, "moorage", tmuxProgram, buffer],
];

export const isBootstrap = (argv: string[]): boolean => argv.includes(BOOTSTRAP);
