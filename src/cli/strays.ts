import { formatDuration } from "../protocol/format.ts";
import type { Stray } from "../protocol/sessions.ts";
import { bytesOrUnknown } from "./output.ts";
import { table } from "./table.ts";

/** Those of one session stand together, and the session with the largest stray comes first. */
export function strayTable(strays: Stray[]): Promise<string[]> {
  const order = [...new Set(strays.map(({ life }) => life))];
  return table(
    strays.toSorted((a, b) => order.indexOf(a.life) - order.indexOf(b.life)),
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
