import type { RunId, SessionRef, Socket } from "../../protocol/names.ts";
import { failure, type Reply, unwrap } from "../../protocol/reply.ts";
import type { SessionKey } from "./session-key.ts";

export type Pane = {
  id: string;
  pid: number;
  tty: string;
  active: boolean;
  /** Only to notice a change by, since a tab or a line break in it is replaced. */
  folder: string;
  title: string;
  report: HookReport | null;
  /** tmux tells us when its title changes, so it need not be asked. */
  rings: boolean;
  /** Its name from one run to the next. */
  slot: string;
  /** It was given a command, and its shell has not come to that yet. */
  isLaunching: boolean;
  /** Its shell did not find that command. */
  lacksCommand: boolean;
};

/** One that a signal ended has no status. */
type DeadPane = { id: string; slot: string; exitStatus: number | null };

/** What an agent's hook last left in its pane. `count` changes with every message. */
export type HookReport = { pid: number; turn: string; conversation: string; pending: string; count: string };

/** The last key that was typed: Enter, or any other. */
export type Typing = "text" | "backslash" | "enter";

/** `id` differs from one note to the next. An Enter is `taken` once the agent has told of a turn. */
export type TypingNote = { id: string; last: Typing | "taken"; at: number };

/** A bell, or a notification with its text. `id` differs from one to the next. */
export type Alert = { id: string; text: string | null };

export type Stamp = { run: RunId; profile: string; title: string };

export type TmuxSession = SessionKey & {
  socket: Socket;
  name: string;
  serverPid: number;
  /** As `tmux -V` of its server's own program would say it. */
  serverVersion: string;
  id: string;
  createdAt: number;
  clients: number;
  lastOutputAt: number;
  /** A key, or an attach. */
  lastInputAt: number;
  /** The same, less what `typing` tells of, and by its own machine's clock. */
  lastKeyAt: number;
  typing: TypingNote | null;
  alert: Alert | null;
  /** What has a lower pid began before anything could be typed. 0 if that is not known. */
  openerPid: number;
  /** Of its current window. */
  size: { cols: number; rows: number };
  stamp: Stamp | null;
  panes: Pane[];
  deadPanes: DeadPane[];
  /** tmux described one of its panes in a way that we cannot read. Anything may be running there. */
  hasUnreadablePane: boolean;
};

export type Listing = {
  socketPath: string;
  serverPid: number | null;
  sessions: TmuxSession[];
  /** What `LIST_WATCHED` would have printed in the same instant, its complaints first. */
  watched: string;
};

export type Listings = Record<Socket, Reply<Listing>>;

export const unlisted = (reason: string): Listings => ({
  "node-terminal": failure(reason),
  "nodeterm-rmt": failure(reason),
});

export const listedSessions = (listings: Listings): TmuxSession[] =>
  Object.values(listings).flatMap((listing) => (listing.ok ? listing.sessions : []));

/** False only if all its panes are known to be dead. */
export const isRunning = (session: TmuxSession | null | undefined): boolean =>
  session != null && (session.panes.length > 0 || session.hasUnreadablePane);

/** Other programs may keep sessions of other names on these sockets. Those are none of our business. */
export const isOursToShow = ({ name, stamp }: TmuxSession): boolean =>
  name.startsWith("nt-") || stamp !== null;

/** Throws if that socket did not answer, since then nobody knows. */
export const findSession = (listings: Listings, { socket, run }: SessionRef): TmuxSession | null =>
  unwrap(listings[socket]).sessions.find((session) => session.run === run) ?? null;

/** Changes when anybody types into it, or attaches. */
export const keysOf = ({ lastInputAt, typing }: TmuxSession): string => `${lastInputAt} ${typing?.at}`;
