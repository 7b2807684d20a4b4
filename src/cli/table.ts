import widthOf from "fast-string-width";
import { formatDuration } from "../protocol/format.ts";
import type { Outsider } from "../protocol/outside.ts";
import type { Stray } from "../protocol/sessions.ts";
import { bytesOrUnknown, printable } from "./output.ts";

const TASK_LENGTH = 60;

export type Column<Row> = { heading: string; cell(row: Row): string; right?: boolean };

/** Aligned by the cells that characters take in a terminal, not by their number. */
export function table<Row>(rows: Row[], columns: Column<Row>[], ifNone: string[] = []): string[] {
  if (rows.length === 0) return ifNone;
  const padded = columns.map(({ heading, cell, right }) => {
    const texts = [heading, ...rows.map((row) => printable(cell(row)))];
    const widths = new Map([...new Set(texts)].map((text) => [text, widthOf(text)]));
    const widest = Math.max(...widths.values());
    return texts.map((text) => {
      const padding = " ".repeat(widest - (widths.get(text) ?? 0));
      return right ? padding + text : text + padding;
    });
  });
  return Array.from({ length: rows.length + 1 }, (_, line) =>
    padded
      .map((column) => column[line])
      .join("  ")
      .trimEnd(),
  );
}

/** Those of one session stand together, and the session with the largest stray comes first. */
export function strayTable(strays: Stray[]): string[] {
  const order = [...new Set(strays.map(({ run }) => run))];
  return table(
    strays.toSorted((a, b) => order.indexOf(a.run) - order.indexOf(b.run)),
    [
      { heading: "FROM", cell: ({ session, title }) => (title ? `${title} (${session})` : session) },
      { heading: "PID", cell: ({ pid }) => String(pid), right: true },
      { heading: "MEMORY", cell: ({ memoryBytes }) => bytesOrUnknown(memoryBytes), right: true },
      { heading: "AGE", cell: ({ startedAt }) => formatDuration(Date.now() - startedAt), right: true },
      { heading: "PORTS", cell: ({ ports }) => (ports ? ports.join(",") || "-" : "?") },
      { heading: "COMMAND", cell: ({ command }) => command },
    ],
  );
}

export const outsideTable = (outside: Outsider[]): string[] =>
  table(outside, [
    { heading: "PID", cell: ({ pid }) => String(pid), right: true },
    { heading: "MEMORY", cell: ({ memoryBytes }) => bytesOrUnknown(memoryBytes), right: true },
    { heading: "AGENT", cell: ({ agent, kind }) => (kind === "agent" ? agent : `${agent} ${kind}`) },
    { heading: "TURN", cell: ({ turn, kind }) => (turn === "unknown" && kind !== "agent" ? "-" : turn) },
    {
      heading: "IDLE",
      cell: ({ lastActiveAt: at }) => (at === null ? "-" : formatDuration(Date.now() - at)),
      right: true,
    },
    { heading: "WHERE", cell: ({ where }) => where },
    { heading: "FOLDER", cell: ({ folder }) => folder ?? "?" },
    { heading: "TASK", cell: ({ task }) => (task ? [...task].slice(0, TASK_LENGTH).join("") : "-") },
  ]);
