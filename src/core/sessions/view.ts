import type { Presence, Turn } from "../../protocol/agents.ts";
import { indexBy } from "../../protocol/collections.ts";
import type { Memory } from "../../protocol/memory.ts";
import type { RunId, SessionRef } from "../../protocol/names.ts";
import { SOCKETS } from "../../protocol/places.ts";
import type { Reply } from "../../protocol/reply.ts";
import type { Link } from "../machine/link.ts";
import type { Machine } from "../machine/machine.ts";
import type { StoredNode } from "../store/layout.ts";
import type { ParsedSettings } from "../store/parse-settings.ts";
import { findSession, listedSessions, type TmuxSession } from "../tmux/session.ts";
import { unstampedRun } from "../tmux/session-key.ts";
import type { SleepFailure } from "./activity.ts";
import type { Claimed } from "./claims.ts";
import type { Observation } from "./observer.ts";

/** All that is known of a live session when it is judged. */
export type SessionView = Readonly<
  Claimed & {
    ref: SessionRef;
    listed: TmuxSession;
    watched: boolean;
    pinned: boolean;
    /** A prompt is on its way to its agent. */
    isPromptComing: boolean;
    /** Its agent has been given one, and the turn of that is not known to have ended. */
    isInTurn: boolean;
    /** Its project is open in some window. */
    onOpenCanvas: boolean;
    /** Why its processes could not be looked at. */
    uninspected: string | null;
    job: string | null;
    /** What was last seen to be using CPU or writing, although it is no job. */
    work: string | null;
    /** The last sleep that was tried and failed, and how many have in a row. */
    failure: SleepFailure | null;
    agent: AgentView | null;
    lastActiveAt: number | null;
    /** When a person last watched it, typed into it or woke it. */
    attendedAt: number | null;
    /** The last few times that its node was come back to. */
    visits: number[];
    memoryBytes: number | null;
  }
>;

export type AgentView = Readonly<{
  presence: Presence;
  turn: Turn;
  neverTellsTurn: boolean;
  typedSinceTurn: boolean;
  pending: string | null;
  unresumable: string | null;
  /** The same, if the end of its turn will not mend it. */
  neverResumable: string | null;
}>;

/** One machine at one moment. It never changes, and it is all that a policy knows. */
export type View = Readonly<
  Omit<Observation, "order"> & {
    machine: Pick<Machine, "id" | "label" | "can"> & { link: Pick<Link, "destination"> };
    settings: ParsedSettings;
    sessions: readonly SessionView[];
    /** What each of our runs is called that has a process, with namesakes told apart. */
    titles: ReadonlyMap<RunId, string>;
    /** Asleep or not. */
    nodes: readonly StoredNode[];
    /** Whether the agents' turns could be read. */
    turns: Reply;
    /** Since when the kernel has been warning of memory pressure. */
    warningSince: number | null;
    /** Why unclaimed sessions may be another app's. */
    doubts: string[];
  }
>;

export const memoryIn = ({ memory }: View): Memory | null => (memory.ok ? memory.memory : null);

export const sessionIn = ({ sessions }: View, run: RunId): SessionView | undefined =>
  sessions.find(({ ref }) => ref.run === run);

export const listsBothSockets = ({ listings }: View): boolean =>
  Object.values(listings).every(({ ok }) => ok);

/** Warnings for sessions that are missing from a list. Throws if the list would then be empty, and so a lie. */
export function checkListings({ listings, account, sessions }: View): string[] {
  const failures = SOCKETS.flatMap((socket) => {
    const listing = listings[socket];
    return listing.ok ? [] : [{ socket, reason: listing.reason }];
  });
  for (const [socket, { serverPid }] of indexBy(
    account.ok ? account.hidden.values() : [],
    (each) => each.socket,
  )) {
    const reason = `A tmux server (pid ${serverPid}) is running, but its socket was replaced or is in another TMUX_TMPDIR.`;
    failures.push({ socket, reason });
  }
  if (failures.length > 0 && sessions.length === 0)
    throw new Error([...new Set(failures.map(({ reason }) => reason))].join(" "));
  return failures.map(({ socket, reason }) => `Sessions on ${socket} are missing from this list. ${reason}`);
}

/** Null only if the session is known to be gone. */
export function locate(
  { listings, account }: Pick<View, "listings" | "account">,
  ref: SessionRef,
): TmuxSession | null {
  const session = findSession(listings, ref);
  if (session) return session;
  if (account.ok && account.hidden.has(ref.run))
    throw new Error(`The tmux server of ${ref.name} is running, but its socket leads elsewhere.`);
  if (listedSessions(listings).some((listed) => unstampedRun(listed) === ref.run))
    throw new Error(`${ref.name} was adopted since you were asked.`);
  return null;
}
