import type { Socket } from "../../protocol/names.ts";
import { outputOf, type RunResult } from "../support/programs.ts";
import { ALERT_FORMAT, parseAlert } from "./alerts.ts";
import type { TmuxCommand } from "./command.ts";
import { LAUNCH_FORMAT, parseLaunch } from "./launch.ts";
import type { HookReport, Listing, TmuxSession } from "./session.ts";
import { unstampedRun } from "./session-key.ts";
import { parseStamp, STAMP_FORMAT } from "./stamp.ts";
import { parseVisits, VISITS_FORMAT } from "./visits.ts";

/** Any program can set an option, and tmux 3.1 lets a name hold our separators too. */
const withoutSeparators = (format: string) => format.replace(/#\{([^}]+)\}/g, "#{s/[\t\n]/_/:$1}");

/** The session's come first, so that it is known even if the rest of a line is not. */
const FIELDS = {
  sessionId: "#{session_id}",
  created: "#{session_created}",
  clients: "#{session_attached}",
  input: "#{session_activity}",
  stamp: withoutSeparators(STAMP_FORMAT),
  name: withoutSeparators("#{session_name}"),

  activity: "#{window_activity}",
  cols: "#{window_width}",
  rows: "#{window_height}",
  active: "#{window_active}#{pane_active}",
  paneId: "#{pane_id}",
  dead: "#{pane_dead}",
  panePid: "#{pane_pid}",
  exitStatus: "#{pane_dead_status}",
  tty: "#{pane_tty}",
  rings: "#{?@moorage-rings,1,0}",
  report: withoutSeparators("#{@moorage-mail}"),
  visits: withoutSeparators(VISITS_FORMAT),
  alert: withoutSeparators(ALERT_FORMAT),
  launch: withoutSeparators(LAUNCH_FORMAT),
  folder: withoutSeparators("#{pane_current_path}"),
  title: "#{pane_title}",
};
type Fields = Record<keyof typeof FIELDS, string>;
const FIELD_NAMES = Object.keys(FIELDS) as (keyof Fields)[];

const SESSION_FIELDS = /^\$\d+\t(?:\d+\t){3}[^\t]*\t[^\t]*\t/;
/** A dead pane's pid is stale, and from tmux 3.8 on it is empty. */
const PANE_FIELDS =
  /^(?:[^\t]*\t){6}(?:\d+\t){3}[01]{2}\t%\d+\t(?:0\t[1-9]\d*|1\t[^\t]*)\t\d*(?:\t[^\t]*){8}$/;

export const LIST_PANES: TmuxCommand[] = [
  ["display-message", "-p", "#{pid} #{version} #{socket_path}"],
  ["list-panes", "-a", "-F", Object.values(FIELDS).join("\t")],
];

/** A change in one of these calls for a new listing. Others move with every byte of output. */
const WATCHED = ["name", "panePid", "dead", "clients", "report", "alert", "folder", "title"] as const;
const watchedOf = (fields: Fields) => WATCHED.map((name) => fields[name]).join("\t");

export const LIST_WATCHED: TmuxCommand[] = [["list-panes", "-a", "-F", watchedOf(FIELDS)]];

/** What a client is told by a server that exits as it connects, as one does after its last session. */
export const lostServer = ({ stderr }: RunResult): boolean => /^(server exited|lost server)/.test(stderr);

/** Only these mean that there are no sessions. A missing library or a refused permission does not. */
const NO_SERVER = /^(?:no server running on (.+)|error connecting to (.+) \(No such file or directory\))$/;

export const foundNoServer = ({ stderr }: RunResult): boolean => NO_SERVER.test(stderr.trim());

const hasNoSessions = ({ stderr }: RunResult): boolean => stderr.trim() === "no current target";

/** Before its first session, tmux 3.1 does not even tell its own pid. */
export const isMuteAndEmpty = (result: RunResult): boolean => hasNoSessions(result) && !result.stdout;

const UNREADABLE = "tmux printed a list of panes that could not be understood.";

function parseLine(line: string): Fields {
  if (!SESSION_FIELDS.test(line)) throw new Error(UNREADABLE);
  const values = line.split("\t");
  const fields = {} as Fields;
  FIELD_NAMES.forEach((name, index) => {
    fields[name] = values[index] ?? "";
  });
  return fields;
}

function parseReport(text: string): HookReport | null {
  const [, pid, turn = "", conversation = "", pending = "", count = ""] =
    /^(\d+):([\w-]*):(\w[\w-]*)?:([\w-]*):(\d+)$/.exec(text) ?? [];
  return pid ? { pid: Number(pid), turn, conversation, pending, count: `${pid}.${count}` } : null;
}

function sessionOf(socket: Socket, serverPid: number, serverVersion: string, fields: Fields): TmuxSession {
  const [id, createdAt] = [fields.sessionId, Number(fields.created) * 1000];
  const stamp = parseStamp(fields.stamp);
  return {
    socket,
    name: fields.name,
    run: stamp?.run ?? unstampedRun({ serverPid, id, createdAt }),
    serverPid,
    serverVersion,
    id,
    createdAt,
    clients: Number(fields.clients),
    lastOutputAt: 0,
    lastInputAt: Number(fields.input) * 1000,
    ...parseVisits(fields.visits, fields.input),
    alert: parseAlert(fields.alert),
    size: { cols: 0, rows: 0 },
    stamp,
    panes: [],
    deadPanes: [],
    hasUnreadablePane: false,
  };
}

function addPane(session: TmuxSession, fields: Fields): void {
  session.lastOutputAt = Math.max(session.lastOutputAt, Number(fields.activity) * 1000);
  const active = fields.active === "11";
  if (active) session.size = { cols: Number(fields.cols), rows: Number(fields.rows) };
  const id = fields.paneId;
  const { slot, ...launch } = parseLaunch(fields.launch, session.serverPid, id);
  if (fields.dead === "1") {
    session.deadPanes.push({ id, slot, exitStatus: fields.exitStatus ? Number(fields.exitStatus) : null });
    return;
  }
  session.panes.push({
    id,
    pid: Number(fields.panePid),
    tty: fields.tty,
    active,
    folder: fields.folder,
    title: fields.title,
    report: parseReport(fields.report),
    rings: fields.rings === "1",
    slot,
    ...launch,
  });
}

export function parseListing(socket: Socket, result: RunResult): Listing {
  const emptyPath = emptySocketIn(result);
  if (emptyPath) return { socketPath: emptyPath, serverPid: null, sessions: [], watched: result.stderr };

  const noSessions = hasNoSessions(result);
  const [header = "", ...lines] = (noSessions ? result.stdout : outputOf("tmux", result))
    .split("\n")
    .filter(Boolean);
  const [, pid, version, socketPath] = /^(\d+) (\S+) (.+)$/.exec(header) ?? [];
  if (!socketPath || (lines.length === 0 && !noSessions)) throw new Error(UNREADABLE);
  const serverPid = Number(pid);

  const sessions = new Map<string, TmuxSession>();
  let watched = result.stderr;
  for (const line of lines) {
    const fields = parseLine(line);
    watched += `${watchedOf(fields)}\n`;
    const session = sessions.get(fields.sessionId) ?? sessionOf(socket, serverPid, `tmux ${version}`, fields);
    sessions.set(session.id, session);
    if (PANE_FIELDS.test(line)) addPane(session, fields);
    else session.hasUnreadablePane = true;
  }
  return { socketPath, serverPid, sessions: [...sessions.values()], watched };
}

/** The path of the socket, if tmux says that no server is on it. */
export function emptySocketIn({ status, stderr }: RunResult): string | null {
  const [, stalePath, missingPath] = NO_SERVER.exec(stderr.trim()) ?? [];
  return status === 1 ? (stalePath ?? missingPath ?? null) : null;
}
