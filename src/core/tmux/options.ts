import type { TmuxCommand } from "./command.ts";
import type { TmuxVersion } from "./version.ts";
import { NOTE_KEYS, NOTE_OPENED, NOTE_PASTE, NOTE_TAKEN } from "./visits.ts";

const bind = (table: string, key: string, ...command: string[]): TmuxCommand => [
  "bind-key",
  "-T",
  table,
  key,
  ...command,
];

const PROGRAM_TAKES_MOUSE = "#{||:#{pane_in_mode},#{mouse_any_flag}}";
export const AT_BOTTOM = "#{==:#{scroll_position},0}";

/** A pager on the alternate screen has no history, and takes arrow keys as it does in other terminals. */
const wheel = (key: string, arrow: string, inHistory: string) =>
  bind(
    "root",
    key,
    ...["if-shell", "-F", "-t=", PROGRAM_TAKES_MOUSE, "send-keys -M"],
    `if-shell -F -t= '#{alternate_on}' 'send-keys -t= -N 3 ${arrow}' '${inHistory}'`,
  );

/** For a server that we start. Key tables are server-wide, so another program's server keeps its own. */
export const OWN_SERVER: TmuxCommand[] = [
  ["set-option", "-s", "focus-events", "on"],
  wheel("WheelUpPane", "Up", "copy-mode -e -t= ; send-keys -t= -X -N 3 scroll-up"),
  wheel("WheelDownPane", "Down", ""),
  bind("root", "MouseDown3Pane", "send-keys", "-M"),
  bind("root", "MouseDown2Pane", "send-keys", "-M"),
  ["unbind-key", "-T", "root", "M-MouseDown3Pane"],
  bind("copy-mode", "WheelUpPane", "send-keys", "-X", "-N", "3", "scroll-up"),
  bind("copy-mode", "WheelDownPane", "send-keys", "-X", "-N", "3", "scroll-down"),
  bind(
    "copy-mode",
    "MouseDragEnd1Pane",
    "send-keys -X copy-selection-no-clear ; send-keys -X stop-selection",
  ),
  bind(
    "copy-mode",
    "MouseDown1Pane",
    "if-shell",
    "-F",
    AT_BOTTOM,
    "send-keys -X cancel",
    "send-keys -X clear-selection",
  ),
];

/** The few options that tmux has only for a whole server. Other users of these sockets set them alike. */
export const anyServer = (version: TmuxVersion): TmuxCommand[] => [
  ["set-option", "-s", "escape-time", "10"],
  ["set-option", "-s", "set-clipboard", "on"],
  ...(version.atLeast(3, 2) ? [] : [["set-option", "-s", "terminal-overrides[90]", "xterm-256color:Tc"]]),
];

/** tmux stays out of sight: no status line, and no key is taken from the program. */
export const sessionOptions = (target: string, historyLines: number): TmuxCommand[] => [
  ...Object.entries({
    status: "off",
    prefix: "None",
    prefix2: "None",
    mouse: "on",
    "destroy-unattached": "off",
    "detach-on-destroy": "on",
    "history-limit": String(historyLines),
  }).map((option) => ["set-option", "-t", target, ...option]),
];

export const resizeWindow = (target: string, { cols, rows }: { cols: number; rows: number }): TmuxCommand => [
  "resize-window",
  ...["-t", target, "-x", String(cols), "-y", String(rows)],
];

export const windowOptions = (target: string, version: TmuxVersion): TmuxCommand[] => [
  ...Object.entries({
    // A shell that exits leaves a dead pane, which tells it from a killed session.
    "remain-on-exit": "on",
    "window-size": "manual",
    "mode-keys": "emacs",
    "mode-style": "reverse",
  }).map((option) => ["set-option", "-w", "-t", target, ...option]),
  // With set-clipboard on, any pane could read a buffer that was left behind.
  ["set-hook", "-t", target, "pane-set-clipboard", "delete-buffer"],
  ...(version.atLeast(3, 2)
    ? [
        ["set-hook", "-t", target, "pane-title-changed", `${NOTE_TAKEN} ; ${RING_BELL}`],
        ["set-hook", "-t", target, "after-send-keys", `${NOTE_KEYS} ; ${NOTE_OPENED}`],
        ["set-hook", "-t", target, "after-paste-buffer", `${NOTE_PASTE} ; ${NOTE_OPENED}`],
        ...["client-attached", "client-session-changed", "after-split-window[1]", "after-new-window[1]"].map(
          (hook) => [...["set-hook", "-t", target, hook], `${NOTE_OPENED} ; ${RING_BELL}`],
        ),
        // So that a client's keys are seen before those of one of ours can hide them.
        ["set-hook", "-t", target, "client-detached", RING_BELL],
        ["set-option", "-w", "-t", target, "@moorage-rings", "1"],
      ]
    : []),
];

/**
 * tmux writes a small file beside its socket when a title or a hook's report changes. Looking at that file costs
 * nothing, while asking tmux every second would cost more than all else that an idle supervisor does.
 */
export const bellPath = (socketPath: string): string => `${socketPath}.bell`;

export const RING_BELL = `set-buffer -b moorage-bell . ; save-buffer -b moorage-bell '${bellPath("#{socket_path}")}' ; delete-buffer -b moorage-bell`;
