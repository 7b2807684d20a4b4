import { newId } from "../support/ids.ts";
import { exactId, type TmuxCommand } from "./command.ts";
import type { TmuxSession, Typing } from "./session.ts";

/**
 * tmux tells only when a client last did anything, be it a key, a scroll or its attach. `moorage attach` knows
 * better and needs no supervisor, so it leaves that in two options of the session.
 */
const TYPED = "@moorage-typed";
const VISITED = "@moorage-visited";

export const VISITS_FORMAT = `#{${TYPED}}/#{${VISITED}}`;

export const noteTyping = (session: TmuxSession, last: Typing): TmuxCommand => [
  ...["set-option", "-F", "-t", exactId(session), TYPED],
  `${newId(4)}:${last}:#{session_activity}`,
];

/** Says that all of a session's activity since it was listed is told by those notes, unless another client is there. */
export const noteVisit = (session: TmuxSession): TmuxCommand[] => [
  [
    "set-option",
    "-F",
    "-t",
    exactId(session),
    VISITED,
    `#{?session_attached,,${session.lastKeyAt / 1000}:#{session_activity}}`,
  ],
];

export function parseVisits(text: string, activity: string): Pick<TmuxSession, "typing" | "lastKeyAt"> {
  const [, id, last, at, from, to] =
    /^(?:(\w+):(text|backslash|enter):(\d+))?\/(?:(\d+):(\d+))?$/.exec(text) ?? [];
  return {
    typing: id ? { id, last: last as Typing, at: Number(at) * 1000 } : null,
    lastKeyAt: Number(to === activity ? from : activity) * 1000,
  };
}

const INTERRUPTS = ["\x1b", "\x03"];

/** What some keys leave at an agent's prompt. Null for those that only interrupt. */
export function typingOf(keys: string, isAfterBackslash: boolean): Typing | null {
  if (INTERRUPTS.includes(keys)) return null;
  const line = isAfterBackslash ? `\\${keys}` : keys;
  if (line.endsWith("\\")) return "backslash";
  // After Esc or a backslash, Enter starts a new line of the draft.
  return line.endsWith("\r") && !["\x1b", "\\"].includes(line.at(-2) ?? "") ? "enter" : "text";
}
