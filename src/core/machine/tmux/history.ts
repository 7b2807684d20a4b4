import { newId } from "../../support/ids.ts";
import { exactId, type TmuxCommand } from "../../tmux/command.ts";
import type { TmuxSession } from "../../tmux/session.ts";

/** tmux answers nobody while it prints a piece. One of this length takes it a few hundredths of a second. */
const PIECE_LENGTH = 128 * 1024;
const FIRST_PIECE_LINES = 100;
/** Lines further back than this much text are read without their colours. */
const COLOURED_LENGTH = 32 * 1024 * 1024;

export type HistoryRequest = { lines: number | "all"; colours: boolean; paneId?: string };

/** `hidden` is the screen that a full-screen program covers, which belongs above that program's own. */
function withHidden(text: string, screen: string, hidden: string): string {
  if (hidden.trim() === "") return text;
  const lines = text.split("\n");
  const reset = hidden.includes("\x1b") ? "\x1b[0m" : "";
  lines.splice(Math.max(0, lines.length - screen.split("\n").length), 0, hidden.trimEnd() + reset);
  return lines.join("\n");
}

/**
 * A pane's screen, by default the active one's, with that much scrollback, with wrapped lines joined. It is read from the end, so that
 * lines which scroll meanwhile are at worst there twice, and never missing.
 */
export async function readHistory(
  run: (commands: TmuxCommand[]) => Promise<string>,
  session: TmuxSession,
  { lines, colours, paneId, hidden }: HistoryRequest & { hidden: boolean },
): Promise<{ text: string; isAll: boolean }> {
  const target = ["-t", paneId ?? exactId(session)];
  const capture = (from: number, to: number | "-", ...flags: string[]) => [
    ...["capture-pane", "-p", "-J", ...flags, ...target],
    ...["-S", String(from), "-E", String(to)],
  ];
  const fence = newId();
  const printFence = ["display-message", "-p", fence];
  const pieces: string[] = [];
  let [read, length, count, lastSize] = [0, 0, FIRST_PIECE_LINES, Number.POSITIVE_INFINITY];
  for (
    let wanted = lines === "all" ? Number.POSITIVE_INFINITY : lines;
    pieces.length === 0 || read < wanted;
  ) {
    const [from, to] = [-Math.min(wanted, read + count), -read - 1];
    const flags = colours && length < COLOURED_LENGTH ? ["-e"] : [];
    const behind = [printFence, capture(0, "-"), printFence, capture(0, "-", "-a", "-q", ...flags)];
    const output = await run([
      capture(from, pieces.length === 0 ? "-" : to, ...flags),
      printFence,
      ["display-message", "-p", ...target, "#{history_size}"],
      // A newer tmux ends a piece with a line break even where its last line is wrapped. With the next line, it shows.
      capture(to, to + 1),
      ...(hidden && pieces.length === 0 ? behind : []),
    ]);
    const [shown = "", after = "", screen = "", covered = ""] = output
      .split(`${fence}\n`)
      .map((part) => part.replace(/\n$/, ""));
    const text = withHidden(shown, screen, covered);
    const [size = "", ...seam] = after.split("\n");
    if (!/^\d+$/.test(size)) throw new Error("What tmux printed of the scrollback could not be understood.");
    const lineEnd = pieces.length > 0 && seam.length > 1 ? "\n" : "";
    // Each piece sets its colours as if none were set.
    pieces.push(text + (pieces.length > 0 && text.includes("\x1b") ? "\x1b[0m" : "") + lineEnd);
    read = -from + Math.max(0, Number(size) - lastSize);
    wanted = Math.min(wanted, Number(size));
    lastSize = Number(size);
    length += text.length;
    count = Math.ceil(count * Math.min(4, PIECE_LENGTH / (text.length + 1)));
  }
  return { text: pieces.reverse().join(""), isAll: read >= lastSize };
}
