import type { Tmux } from "../machine/tmux/tmux.ts";
import { exactId } from "../tmux/command.ts";
import type { TmuxSession } from "../tmux/session.ts";

const EXCERPT = { before: 30, length: 160 };
const SPECIAL = /[\\^$.*+?()[\]{}|]/g;

/** As in tmux, a text without capitals matches in any case. */
const matcherOf = (text: string) =>
  new RegExp(text.replace(SPECIAL, "\\$&"), text === text.toLowerCase() ? "gi" : "g");

/** tmux before 3.2 searches only by regular expression, and from 3.5 takes a leading dash for a flag. */
const tmuxPatternOf = (text: string) => text.replace(SPECIAL, "\\$&").replace(/^-/, "[-]");

/** How often a text occurs, and the line of the last time. Null if it does not. */
export function occurrences(history: string, text: string): { count: number; line: string } | null {
  let [count, last] = [0, 0];
  for (const { index } of history.matchAll(matcherOf(text))) [count, last] = [count + 1, index];
  if (count === 0) return null;
  const start = Math.max(history.lastIndexOf("\n", last) + 1, last - EXCERPT.before);
  const [line = ""] = history.slice(start, start + EXCERPT.length).split("\n");
  return { count, line: line.trim() };
}

export const plainHistory = (tmux: Tmux, session: TmuxSession): Promise<string> =>
  tmux.history(session, { lines: "all", colours: false });

/** Scrolls to the nth match from the end, which tmux marks, and returns how many there are. */
export async function showMatch(
  tmux: Tmux,
  session: TmuxSession,
  text: string,
  nth: number,
): Promise<number> {
  const count = text === "" ? 0 : (occurrences(await plainHistory(tmux, session), text)?.count ?? 0);
  if (count === 0) {
    await tmux.leaveCopyMode(session, "always");
    return 0;
  }
  const repeats = String(Math.min(nth, count));
  const target = ["-t", exactId(session)];
  await tmux.within(session, [
    ["copy-mode", ...target],
    ["send-keys", ...target, "-X", "history-bottom"],
    ["send-keys", ...target, "-X", "-N", repeats, "search-backward", tmuxPatternOf(text)],
  ]);
  return count;
}
