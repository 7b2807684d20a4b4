import type { Command } from "commander";
import { formatBytes, plural, sumOrNull } from "../../protocol/format.ts";
import { LOCAL } from "../../protocol/places.ts";
import type { Sweep } from "../../protocol/sessions.ts";
import { bytesOrUnknown, respond, warn } from "../output.ts";
import { strayTable } from "../strays.ts";
import { withSupervisor } from "../supervisor.ts";
import { table } from "../table.ts";

async function describeSessions({ machine, memory, sessions }: Sweep): Promise<string[]> {
  const used =
    memory &&
    `${formatBytes(memory.totalBytes - memory.availableBytes)} of ${formatBytes(memory.totalBytes)} used`;
  const heading = `${machine}: ${used ?? "no memory reading"}`;
  if (sessions.length === 0) return [heading, "No sessions."];

  const total = bytesOrUnknown(sumOrNull(sessions.map(({ memoryBytes }) => memoryBytes)));
  const rows = await table(sessions, [
    { heading: "NAME", cell: ({ name }) => name },
    { heading: "MEMORY", cell: ({ memoryBytes }) => bytesOrUnknown(memoryBytes), right: true },
    { heading: "CHILDREN", cell: ({ childCount }) => String(childCount ?? "?"), right: true },
    { heading: "AGENT", cell: ({ agent }) => agent?.name ?? "-" },
    { heading: "CLAIM", cell: ({ claim }) => claim },
    { heading: "SOCKET", cell: ({ socket }) => socket },
    { heading: "PORTS", cell: ({ ports }) => (ports ? ports.join(",") || "-" : "?") },
    { heading: "PROJECT", cell: ({ project }) => project ?? "-" },
    { heading: "TITLE", cell: ({ title }) => title ?? "-" },
  ]);
  return [`${heading}; ${total} in ${plural(sessions.length, "session")}`, "", ...rows];
}

async function describe(sweep: Sweep): Promise<string[]> {
  const { strays, warnings } = sweep;
  warn(warnings);
  const lines = await describeSessions(sweep);
  if (!strays) return [...lines, "", "Strays could not be measured."];
  if (strays.length === 0) return lines;
  const total = bytesOrUnknown(sumOrNull(strays.map(({ memoryBytes }) => memoryBytes)));
  const heading = `${total} in ${plural(strays.length, "stray")}, which "moorage kill --strays" ends`;
  return [...lines, "", heading, "", ...(await strayTable(strays))];
}

export function ls(program: Command): void {
  program
    .command("ls")
    .description("list sessions and what each holds, largest first")
    .action(async (_options, command) => {
      const sweep = await withSupervisor("read", (call) => call("machine.sweep", { machine: LOCAL }));
      await respond(command, sweep, () => describe(sweep));
    });
}
