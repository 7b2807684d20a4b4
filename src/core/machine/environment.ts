import { homedir, userInfo } from "node:os";
import { delimiter } from "node:path";

/** Ours, and those of whatever launched us. A tmux server would hand them to every later session. */
const NOT_THE_USERS = new RegExp(
  `^(${[
    "MOORAGE_.*",
    "TMUX|TMUX_PANE|STY|ZELLIJ.*|TERM_PROGRAM.*|COLUMNS|LINES",
    "CLAUDECODE|CLAUDE_PID|CLAUDE_CODE_(SESSION_ID|ENTRYPOINT)|CODEX_THREAD_ID|GEMINI_CLI|OPENCODE|OPENCODE_PID",
    "ELECTRON_.*|CHROME_DESKTOP|NODE_CHANNEL_FD",
    "npm_.*|INIT_CWD",
    "INVOCATION_ID|JOURNAL_STREAM|NOTIFY_SOCKET",
  ].join("|")})$`,
);

const ADDED_BY_NPM = /\/(node_modules\/\.bin|node-gyp-bin)$/;

/** The environment for every program that we run. */
export function userEnvironment(source: NodeJS.ProcessEnv): Record<string, string> {
  const environment: Record<string, string> = {};
  for (const [name, value] of Object.entries(source)) {
    if (value !== undefined && !NOT_THE_USERS.test(name)) environment[name] = value;
  }
  if (source.npm_lifecycle_event) {
    const folders = (source.PATH ?? "").split(delimiter);
    environment.PATH = folders.filter((folder) => !ADDED_BY_NPM.test(folder)).join(delimiter);
    delete environment.NODE;
    delete environment.COLOR;
  }
  environment.HOME ||= homedir();
  environment.SHELL ||= userInfo().shell || "/bin/sh";
  return environment;
}
