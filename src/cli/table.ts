import { printable } from "./output.ts";

export type Column<Row> = { heading: string; cell(row: Row): string; right?: boolean };

const isAscii = (text: string) => /^[ -~]*$/.test(text);

/** Aligned by the cells that characters take in a terminal, not by their number. */
export async function table<Row>(rows: Row[], columns: Column<Row>[]): Promise<string[]> {
  const cells = [
    columns.map(({ heading }) => heading),
    ...rows.map((row) => columns.map(({ cell }) => printable(cell(row)))),
  ];
  // The library takes longer to load than the rest of a command takes to run.
  const widthOf = cells.flat().every(isAscii)
    ? (text: string) => text.length
    : (await import("string-width")).default;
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
