import { formatDuration } from "../protocol/format.ts";
import type { Stray } from "../protocol/sessions.ts";
import { bytesOrUnknown, printable } from "./output.ts";

export type Column<Row> = { heading: string; cell(row: Row): string; right?: boolean };

/** Aligned by the cells that characters take in a terminal, not by their number. */
export async function table<Row>(rows: Row[], columns: Column<Row>[]): Promise<string[]> {
  const cells = [
    columns.map(({ heading }) => heading),
    ...rows.map((row) => columns.map(({ cell }) => printable(cell(row)))),
  ];
  // Loaded only now, since a command that prints JSON has no use for it.
  const { default: widthOf } = await import("fast-string-width");
  const widths = columns.map((_, index) => Math.max(...cells.map((line) => widthOf(line[index] ?? ""))));
  return cells.map((line) =>
    line
      .map((text, index) => {
        const padding = " ".repeat((widths[index] ?? 0) - widthOf(text));
        return columns[index]?.right ? padding + text : text + padding;
      })
      .join("  ")
      .trimEnd(),
  );
}

/** Those of one session stand together, and the session with the largest stray comes first. */
export function strayTable(strays: Stray[]): Promise<string[]> {
  const order = [...new Set(strays.map(({ run }) => run))];
  return table(
    strays.toSorted((a, b) => order.indexOf(a.run) - order.indexOf(b.run)),
    [
      { heading: "FROM", cell: ({ session }) => session },
      { heading: "PID", cell: ({ pid }) => String(pid), right: true },
      { heading: "MEMORY", cell: ({ memoryBytes }) => bytesOrUnknown(memoryBytes), right: true },
      { heading: "AGE", cell: ({ startedAt }) => formatDuration(Date.now() - startedAt), right: true },
      { heading: "PORTS", cell: ({ ports }) => (ports ? ports.join(",") || "-" : "?") },
      { heading: "COMMAND", cell: ({ command }) => command },
    ],
  );
}
