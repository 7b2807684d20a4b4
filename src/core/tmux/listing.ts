import type { Socket } from "../../protocol/names.ts";
import type { RunResult } from "../machine/machine.ts";
import { outputOf } from "../machine/run-program.ts";
import type { Listing, Mail, TmuxSession } from "../machine/snapshot.ts";
import type { TmuxCommand } from "./command.ts";
import { parseStamp, STAMP_FORMAT } from "./stamp.ts";

const FIELDS = {
  sessionId: "#{session_id}",
  created: "#{session_created}",
  clients: "#{session_attached}",
  activity: "#{window_activity}",
  cols: "#{window_width}",
  rows: "#{window_height}",
  paneId: "#{pane_id}",
  panePid: "#{pane_pid}",
  tty: "#{pane_tty}",
  dead: "#{pane_dead}",
  exitStatus: "#{pane_dead_status}",
  active: "#{window_active}#{pane_active}",
  stamp: STAMP_FORMAT,
  input: "#{session_activity}",
  rings: "#{@moorage-rings}",
  mail: "#{@moorage-mail}",
  title: "#{pane_title}",
  // tmux 3.1 lets a name hold our separators.
  name: "#{s/[\t\n]/_/:session_name}",
};
type Fields = Record<keyof typeof FIELDS, string>;
const FIELD_NAMES = Object.keys(FIELDS) as (keyof Fields)[];

export const LIST_PANES: TmuxCommand[] = [
  ["display-message", "-p", "#{pid} #{socket_path}"],
  ["list-panes", "-a", "-F", Object.values(FIELDS).join("\t")],
];

/** What a client is told by a server that exits as it connects, as one does after its last session. */
export const lostServer = ({ stderr }: RunResult): boolean => /^(server exited|lost server)/.test(stderr);

/** Only these mean that there are no sessions. A missing library or a refused permission does not. */
const NO_SERVER = /^(?:no server running on (.+)|error connecting to (.+) \(No such file or directory\))$/;

const UNREADABLE = "tmux printed a list of panes that could not be understood.";

/** The fields from `sessionId` to `input`. */
const IDS_AND_NUMBERS = /^\$\d+\t(?:\d+\t){5}%\d+\t-?\d+\t[^\t]*\t[01]\t\d*\t[01]{2}\t[^\t]*\t\d+\t/;

function parseLine(line: string): Fields {
  const values = line.split("\t");
  if (values.length !== FIELD_NAMES.length || !IDS_AND_NUMBERS.test(line)) {
    throw new Error(UNREADABLE);
  }
  const fields = {} as Fields;
  FIELD_NAMES.forEach((name, index) => {
    fields[name] = values[index] ?? "";
  });
  return fields;
}

function parseMail(text: string): Mail | null {
  const [, pid, turn = "", conversation = "", pending = "", count = ""] =
    /^(\d+):([\w-]*):(\w[\w-]*)?:([\w-]*):(\d+)$/.exec(text) ?? [];
  return pid ? { pid: Number(pid), turn, conversation, pending, count: `${pid}.${count}` } : null;
}

/** Other programs may keep sessions of other names on these sockets. Those are none of our business. */
export const isOursToShow = ({ name, stamp }: TmuxSession): boolean =>
  name.startsWith("nt-") || stamp !== null;

function sessionOf(socket: Socket, serverPid: number, fields: Fields): TmuxSession {
  const birth = `${serverPid}.${fields.sessionId}.${fields.created}`;
  const stamp = parseStamp(fields.stamp);
  return {
    socket,
    name: fields.name,
    life: stamp?.run ?? birth,
    birth,
    serverPid,
    id: fields.sessionId,
    createdAt: Number(fields.created) * 1000,
    clients: Number(fields.clients),
    lastOutputAt: 0,
    lastInputAt: Number(fields.input) * 1000,
    size: { cols: 0, rows: 0 },
    stamp,
    panes: [],
  };
}

export function parseListing(socket: Socket, result: RunResult): Listing {
  const [, stalePath, missingPath] = NO_SERVER.exec(result.stderr.trim()) ?? [];
  const emptyPath = stalePath ?? missingPath;
  if (result.status === 1 && emptyPath) return { socketPath: emptyPath, serverPid: null, sessions: [] };

  const noSessions = result.stderr.trim() === "no current target";
  const [header = "", ...lines] = (noSessions ? result.stdout : outputOf("tmux", result))
    .split("\n")
    .filter(Boolean);
  const [, pid, socketPath] = /^(\d+) (.+)$/.exec(header) ?? [];
  if (!socketPath || (lines.length === 0 && !noSessions)) throw new Error(UNREADABLE);
  const serverPid = Number(pid);

  const sessions = new Map<string, TmuxSession>();
  for (const fields of lines.map(parseLine)) {
    const session = sessions.get(fields.sessionId) ?? sessionOf(socket, serverPid, fields);
    sessions.set(session.id, session);
    session.lastOutputAt = Math.max(session.lastOutputAt, Number(fields.activity) * 1000);
    const active = fields.active === "11";
    if (active) session.size = { cols: Number(fields.cols), rows: Number(fields.rows) };
    session.panes.push({
      id: fields.paneId,
      pid: Number(fields.panePid),
      tty: fields.tty,
      dead: fields.dead === "1",
      exitStatus: fields.exitStatus ? Number(fields.exitStatus) : null,
      active,
      title: fields.title,
      mail: parseMail(fields.mail),
      rings: fields.rings === "1",
    });
  }
  return { socketPath, serverPid, sessions: [...sessions.values()] };
}
