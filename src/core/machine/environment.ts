import { homedir, userInfo } from "node:os";
import { delimiter } from "node:path";
import { quote, splitWords } from "../support/programs.ts";

type Variables = NodeJS.ProcessEnv;

/** Ours, and those of whatever launched us. A tmux server would hand them to every later session. */
const NOT_THE_USERS = new RegExp(
  `^(${[
    "MOORAGE_.*",
    "TMUX|TMUX_PANE|STY|ZELLIJ.*|TERM_PROGRAM.*|COLUMNS|LINES",
    "CLAUDECODE|CLAUDE_PID|CLAUDE_CODE_(SESSION_ID|ENTRYPOINT)|CODEX_THREAD_ID|GEMINI_CLI|OPENCODE|OPENCODE_PID",
    "ELECTRON_.*|CHROME_DESKTOP|SBX_CHROME_API_.*|ORIGINAL_XDG_CURRENT_DESKTOP|NODE_CHANNEL_FD",
    "APPIMAGE|ARGV0",
    "GIO_LAUNCHED_DESKTOP_FILE.*|DESKTOP_STARTUP_ID|XDG_ACTIVATION_TOKEN|__CFBundleIdentifier",
    "npm_.*|INIT_CWD",
    "INVOCATION_ID|JOURNAL_STREAM|NOTIFY_SOCKET",
  ].join("|")})$`,
);

/** Electron loads our code before Chromium has started, and so before it has changed most variables. */
const AT_LAUNCH = { ...process.env };
/** These it sets earlier still: the first where there is no bus, the second through the Mac's bundle. */
const SET_BEFORE_LAUNCH = { DBUS_SESSION_BUS_ADDRESS: "disabled:", MallocNanoZone: "0" };

const ADDED_BY_NPM = /\/(node_modules\/\.bin|node-gyp-bin)$/;

const SEARCH_PATHS = ["PATH", "LD_LIBRARY_PATH", "XDG_DATA_DIRS", "GSETTINGS_SCHEMA_DIR"];
/** What electron-builder's launcher for an AppImage appends to `XDG_DATA_DIRS`. */
const APPENDED_DATA_FOLDERS = /:\/usr\/share\/gnome:\/usr\/local\/share\/:\/usr\/share\/$/;

/** An empty search path would name the current folder, so one that has nothing left is unset. */
function withoutFolders(path: string | undefined, isAdded: (folder: string) => boolean): string | undefined {
  const folders = path?.split(delimiter) ?? [];
  if (!folders.some(isAdded)) return path;
  return folders.filter((folder) => folder && !isAdded(folder)).join(delimiter) || undefined;
}

/** Chromium overwrites even the user's own `GDK_BACKEND`, and each version adds others, so none is named. */
function undoElectron(source: Variables): Variables {
  if (!process.versions.electron) return {};
  const changed = Object.keys(process.env).filter((name) => process.env[name] !== AT_LAUNCH[name]);
  const preset = Object.entries(SET_BEFORE_LAUNCH).filter(([name, value]) => source[name] === value);
  return Object.fromEntries([
    ...changed.map((name) => [name, AT_LAUNCH[name]]),
    ...preset.map(([name]) => [name, undefined]),
  ]);
}

/** Outside an AppImage, `APPDIR` and `OWD` are names that anyone may use. */
function undoAppImage(source: Variables): Variables {
  if (!source.APPIMAGE && !source.ARGV0) return {};
  const isInside = (folder: string) => Boolean(source.APPDIR) && `${folder}/`.startsWith(`${source.APPDIR}/`);
  const paths: Variables = {
    ...source,
    XDG_DATA_DIRS: source.XDG_DATA_DIRS?.replace(APPENDED_DATA_FOLDERS, ""),
  };
  return {
    APPDIR: undefined,
    OWD: undefined,
    ...Object.fromEntries(SEARCH_PATHS.map((name) => [name, withoutFolders(paths[name], isInside)])),
  };
}

function undoNpm(source: Variables): Variables {
  if (!source.npm_lifecycle_event) return {};
  const PATH = withoutFolders(source.PATH, (folder) => ADDED_BY_NPM.test(folder));
  return { PATH, NODE: undefined, COLOR: undefined };
}

/** The environment for every program that we run. */
export function userEnvironment(source: Variables): Record<string, string> {
  const restored = { ...source };
  for (const undo of [undoElectron, undoAppImage, undoNpm]) Object.assign(restored, undo(restored));

  const environment: Record<string, string> = {};
  for (const [name, value] of Object.entries(restored)) {
    if (value !== undefined && !NOT_THE_USERS.test(name)) environment[name] = value;
  }
  environment.HOME ||= homedir();
  environment.SHELL ||= userInfo().shell || "/bin/sh";
  return environment;
}

/** Each would lead a shell or an agent back to the user's own files, whatever `HOME` says. */
const LEADING_HOME = splitWords(`
  XDG_CONFIG_HOME XDG_DATA_HOME XDG_STATE_HOME XDG_CACHE_HOME ZDOTDIR ENV BASH_ENV HISTFILE
  CLAUDE_CONFIG_DIR`);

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
