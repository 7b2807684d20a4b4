import { newId } from "../support/ids.ts";
import { quote } from "../support/programs.ts";
import { exactId, type TmuxCommand } from "./command.ts";
import type { TmuxSession, Typing, TypingNote } from "./session.ts";

/**
 * tmux tells only when a client last did anything, be it a key, a scroll or its attach. `moorage attach` knows
 * better and needs no supervisor, so it leaves that in two options of the session.
 */
export const TYPED = "@moorage-typed";
const VISITED = "@moorage-visited";

/** A pid from the moment at which a session could first be typed into, or ran its command. tmux's times are too coarse to tell what came before. */
const OPENED = "@moorage-opened";

export const VISITS_FORMAT = `#{${TYPED}}/#{${VISITED}}/#{${OPENED}}`;

export const noteUnopened = (target: string): TmuxCommand => ["set-option", "-t", target, OPENED, "no"];

const IS_UNOPENED = `#{==:#{${OPENED}},no}`;

/** tmux starts that shell before it passes any key on. Until the shell has told its pid, nothing is known. */
export const NOTE_OPENED = quote(
  ...["if-shell", "-F", IS_UNOPENED],
  `set-option ${OPENED} 0 ; ${quote("run-shell", "-b", `tmux set-option -t #{pane_id} ${OPENED} $$ >/dev/null 2>&1; exit 0`)}`,
);

/** Words for tmux in a shell that is about to run a pane's command. */
export const noteOpenedByShell = (pane: string): string =>
  `if-shell -F -t ${pane} '${IS_UNOPENED}' "set-option -t ${pane} ${OPENED} $$"`;

export const noteTyping = (session: TmuxSession, last: Typing): TmuxCommand => [
  ...["set-option", "-F", "-t", exactId(session), TYPED],
  `${newId(4)}:${last}:#{session_activity}`,
];

const noteByHook = (last: string) => quote("set-option", "-F", TYPED, `#{client_pid}:${last}:#{T:#{l:%s}}`);
const lastKeyIs = (keys: string) => `#{m/ri:(${keys})$,#{hook_arguments}}`;
/** No key at all, as from the mouse; copy mode; the arrow keys that the wheel repeats; and what only interrupts. */
const LEAVES_NO_TEXT = `#{||:#{==:#{hook_argument_0},},#{||:#{hook_flag_X}#{hook_flag_N},${lastKeyIs(" Escape| C-c")}}}`;
const LAST_KEY = `#{?${lastKeyIs(String.raw` Enter| C-m|\\[nr]["']?`)},enter,text}`;

/** What a script types by a command moves none of tmux's times, so hooks leave the same notes for it. */
export const NOTE_PASTE = noteByHook("text");
export const NOTE_KEYS = quote("if-shell", "-F", LEAVES_NO_TEXT, "", noteByHook(LAST_KEY));

/** For when an agent tells of a turn. Setting an option redraws every client, so a spinner must not do it each time. */
export const NOTE_TAKEN = quote(
  ...["if-shell", "-F", `#{m:*enter*,#{${TYPED}}}`],
  quote("set-option", "-F", TYPED, `#{s/enter/taken/:${TYPED}}`),
);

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

/** For a new run in a session that has had one: nothing that was typed so far is at its prompt. */
export const forgetTyping = (session: TmuxSession): TmuxCommand[] => [
  ["set-option", "-t", exactId(session), TYPED, ""],
  ["set-option", "-F", "-t", exactId(session), VISITED, "#{session_created}:#{session_activity}"],
];

export function parseVisits(
  text: string,
  activity: string,
): Pick<TmuxSession, "typing" | "lastKeyAt" | "openerPid"> {
  const [, id, last, at, from, to, opener] =
    /^(\w*:(text|backslash|enter|taken):(\d+))?\/(?:(\d+):(\d+))?\/(\w*)$/.exec(text) ?? [];
  return {
    openerPid: opener === "no" ? Number.MAX_SAFE_INTEGER : Number.parseInt(opener ?? "", 10) || 0,
    typing: id ? { id, last: last as TypingNote["last"], at: Number(at) * 1000 } : null,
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
