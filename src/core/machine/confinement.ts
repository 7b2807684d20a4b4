import { quote } from "../support/programs.ts";

/** Each would lead a shell or an agent back to the user's own files, whatever `HOME` says. */
const LEADING_HOME = [
  ...["XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"],
  ...["ZDOTDIR", "ENV", "BASH_ENV", "HISTFILE", "CLAUDE_CONFIG_DIR"],
];

/** The folder must outlast every use of this environment: without it, tmux falls back to the user's own sockets. */
export const confinedEnvironment = (source: NodeJS.ProcessEnv, folder: string): NodeJS.ProcessEnv => ({
  ...Object.fromEntries(Object.entries(source).filter(([name]) => !LEADING_HOME.includes(name))),
  HOME: folder,
  TMUX_TMPDIR: folder,
});

/** The same for a shell, which goes no further once the folder is gone. */
export const confinementScript = (folder: string): string =>
  `export HOME=${quote(folder)} TMUX_TMPDIR=${quote(folder)}; unset ${LEADING_HOME.join(" ")}
[ -d "$HOME" ] || { echo "The private folder is gone." >&2; exit 1; }`;
