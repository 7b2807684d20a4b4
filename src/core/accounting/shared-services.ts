import type { ProcessRow } from "../machine/snapshot.ts";
import { memoize } from "../support/caches.ts";
import { commandKey, executableOf, programOf, wordsOf } from "./programs.ts";

type Candidate = { row: ProcessRow; executable: string; program: string; line: string };

const EDITOR =
  /^(code(-insiders|-oss)?|(vs)?codium|cursor|windsurf|zed(-editor)?|sublime_text|gedit|kate|gvim|idea|pycharm|webstorm|goland|clion)$/i;
const BROWSER =
  /^(firefox(-bin|-esr)?|librewolf|(google-)?chrome(-stable)?|chromium(-browser)?|brave(-browser)?|msedge|opera|vivaldi(-bin)?)$/i;
const MAC_EDITOR = /^\S*\/(Visual Studio Code|VSCodium|Cursor|Windsurf|Zed|Sublime Text)[\w -]*\.app\//;
const MAC_BROWSER = /^\S*\/(Google Chrome|Chromium|Firefox|Brave Browser|Microsoft Edge|Arc|Safari)\.app\//;
/** A browser that a test or an agent drives belongs to the session, and so do the helpers below one. */
const DRIVEN = / --?(headless|remote-debugging-|enable-automation|marionette|juggler|type=|contentproc)/;

const isDaemon = (row: ProcessRow) => row.leaderPid === row.pid && row.frontGroupId === null;

export const isTmuxServer = (row: ProcessRow): boolean =>
  row.name === "tmux: server" || (row.name === "tmux" && isDaemon(row));

export const AGENT_DAEMON = "an agent's shared daemon";

/** A name is only ever a reason to leave a process alone. */
const KINDS: Record<string, (candidate: Candidate) => boolean> = {
  "a tmux server": ({ row }) => isTmuxServer(row),
  "a screen server": ({ row, executable }) =>
    executable === "SCREEN" || (executable === "screen" && isDaemon(row)),
  "a Zellij server": ({ executable, line }) => executable === "zellij" && line.includes(" --server"),
  "a key agent": ({ program }) => /^(ssh-agent|gpg-agent|dirmngr|keyboxd|scdaemon)$/.test(program),
  "an ssh ControlMaster": ({ executable, line }) =>
    executable === "ssh" && /\[mux\]|^\S+( -\S+( [^-]\S*)?)*? -[A-Za-z]*M|ControlMaster[= ]yes/.test(line),
  "pm2's daemon": ({ line }) => /^PM2 v|\/pm2\/lib\/Daemon\.js/.test(line),
  [AGENT_DAEMON]: ({ program, line }) =>
    (/codex/.test(program) && / app-server( daemon | .*--managed-daemon)/.test(line)) ||
    /^\S*claude\S* daemon run\b/.test(line),
  "a virtual machine": ({ executable, line }) =>
    executable === "limactl" && / (hostagent|usernet) /.test(`${line} `),
  "adb's server": ({ executable, line }) => executable === "adb" && / (fork-server|nodaemon)\b/.test(line),
  "git's daemon": ({ executable, line }) =>
    /^git(-|$)/.test(executable) && /(fsmonitor|credential-cache)--daemon/.test(line),
  "a shared daemon": ({ executable, line }) =>
    /^(dbus-daemon|watchman|ollama|conmon|dockerd|containerd)$/.test(executable)
      ? executable !== "ollama" || line.includes(" serve")
      : executable.startsWith("emacs") && / --(bg-|fg-)?daemon/.test(line),
  "an editor": ({ executable, line }) => EDITOR.test(executable) || MAC_EDITOR.test(line),
  "a browser": ({ executable, line }) =>
    (BROWSER.test(executable) || MAC_BROWSER.test(line)) && !DRIVEN.test(line),
  Moorage: ({ executable, line }) =>
    (/^moorage(-desktop)?$/i.test(executable) && !line.includes("/moorage.js")) ||
    line.includes(" --class=moorage") ||
    /^\S*(node|moorage-desktop) .*\/moorage(\.js)?( --json)?($| (?!ls|status|attach|log))/.test(line),
};
const CHECKS = Object.entries(KINDS);

/** The kind of a process that has a session's variables, and a living parent outside it. */
export const STARTED_ELSEWHERE = "part of another program";

/** Whether that kind starts programs for people. Those inherit the variables of the terminal that it came from. */
export const startsPrograms = (kind: string | null): boolean =>
  kind === "an editor" || kind === AGENT_DAEMON || kind === STARTED_ELSEWHERE;

/** What kind of shared service a process is by its name, if it is one: started in one session, but serving more. */
export const sharedServiceKind = memoize(
  (row: ProcessRow) => `${isDaemon(row)}${commandKey(row)}`,
  (row): string | null => {
    const candidate = {
      row,
      executable: executableOf(row),
      program: programOf(row),
      line: wordsOf(row).join(" "),
    };
    return CHECKS.find(([, matches]) => matches(candidate))?.[0] ?? null;
  },
);
