/** A message as it travels where there is one a line. */
export const asLine = (text: string): string => `${text.replaceAll("\n", " ")}\n`;

/** Returns what takes the pieces of a stream. Once a line is longer than `maxLength`, nothing more is passed on. */
export function lineSplitter(
  maxLength: number,
  onLine: (line: string) => void,
  onTooLong: () => void,
): (chunk: string) => void {
  let unfinished: string | null = "";
  return (chunk) => {
    if (unfinished === null) return;
    const [first = "", ...rest] = chunk.split("\n");
    const lines = [unfinished + first, ...rest];
    unfinished = lines.pop() ?? "";
    for (const line of lines) onLine(line);
    if (unfinished.length <= maxLength) return;
    unfinished = null;
    onTooLong();
  };
}
