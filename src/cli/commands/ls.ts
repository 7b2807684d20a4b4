import { setTimeout as delay } from "node:timers/promises";
import type { Command } from "commander";
import { formatBytes, plural, sumOrNull } from "../../protocol/format.ts";
import { describeOutside } from "../../protocol/outside-text.ts";
import type { Stray, Sweep } from "../../protocol/sessions.ts";
import { allHostsOption, respondForAllHosts } from "../all-hosts.ts";
import { findMachine, isElsewhere, onMachine, type Target } from "../arguments.ts";
import { earlyLogin, logInEarly } from "../early-login.ts";
import { bytesOrUnknown, fail, respond, wantsJson } from "../output.ts";
import { withSupervisor } from "../supervisor.ts";
import { outsideTable, strayTable, table } from "../table.ts";

function describeSessions({ machine, memory, sessions }: Sweep): string[] {
  const used =
    memory &&
    `${formatBytes(memory.totalBytes - memory.availableBytes)} of ${formatBytes(memory.totalBytes)} used`;
  const heading = `${machine}: ${used ?? "no memory reading"}`;
  if (sessions.length === 0) return [heading, "No sessions."];

  const total = bytesOrUnknown(sumOrNull(sessions.map(({ memoryBytes }) => memoryBytes)));
  const rows = table(sessions, [
    { heading: "NAME", cell: ({ name }) => name },
    {
      heading: "MEMORY",
      cell: ({ memoryBytes, exited }) => (exited && !memoryBytes ? "exited" : bytesOrUnknown(memoryBytes)),
      right: true,
    },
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

function section(processes: Stray[], what: string): string[] {
  if (processes.length === 0) return [];
  const total = bytesOrUnknown(sumOrNull(processes.map(({ memoryBytes }) => memoryBytes)));
  return ["", `${total} in ${what}`, "", ...strayTable(processes)];
}

function outsideSection({ outside }: Sweep): string[] {
  if (!outside?.length) return [];
  const ready = outside.flatMap(({ importable, pid }) => (importable ? pid : []));
  const left = outside.flatMap(({ kind, pid, reason }) =>
    kind === "agent" && reason ? `${pid} cannot be brought in now. ${reason}` : [],
  );
  const offer =
    ready.length > 0
      ? [
          `"moorage import ${ready.join(" ")}" turns ${ready.length > 1 ? "those into sleeping nodes" : "that one into a sleeping node"}.`,
        ]
      : [];
  return ["", describeOutside(outside), "", ...outsideTable(outside), "", ...left, ...offer];
}

function describe(sweep: Sweep): string[] {
  const { strays, services } = sweep;
  const lines = [...describeSessions(sweep), ...outsideSection(sweep)];
  if (!strays) return [...lines, "", "Strays could not be measured."];
  const plain = strays.filter(({ doubt }) => !doubt);
  const theirs = strays.filter(({ ours }) => !ours);
  const doubted = strays.filter(({ ours, doubt }) => ours && doubt);
  const byName = 'which only "moorage kill --strays PID" ends';
  return [
    ...lines,
    ...section(plain, `${plural(plain.length, "stray")}, which "moorage kill --strays" ends`),
    ...section(doubted, `${plural(doubted.length, "stray")} that may serve others, ${byName}`),
    ...section(theirs, `${plural(theirs.length, "stray")} of other programs or profiles, ${byName}`),
    ...section(services, `shared services whose session has ended, ${byName}`),
  ];
}

type Options = Target & { allHosts?: boolean; watch?: boolean };

const WATCH_MS = { here: 2000, overSsh: 10_000 };
const CLEAR_SCREEN = "\x1b[H\x1b[2J";

async function list(options: Options, command: Command, beforePrinting = () => {}): Promise<void> {
  if (!options.allHosts) {
    const sweep = await withSupervisor("read", async (call) =>
      call("machine.sweep", { machine: await findMachine(call, options), withNotices: true }),
    );
    beforePrinting();
    return respond(command, sweep, describe(sweep), sweep.warnings);
  }
  beforePrinting();
  await respondForAllHosts<Sweep>(command, {
    ask: (client, machine) => client.call("machine.sweep", { machine, withNotices: true }),
    describe: (sweep) => ({ lines: describe(sweep), warnings: sweep.warnings }),
    failure: "could not measure.",
  });
}

/** A round that fails says so, and the next one tries again. */
async function watch(options: Options, command: Command): Promise<never> {
  const json = wantsJson(command);
  const clear = () => json || process.stdout.write(process.stdout.isTTY ? CLEAR_SCREEN : "\n");
  for (;;) {
    await list(options, command, clear).catch((error) => {
      clear();
      fail(error, json);
    });
    // A login that failed at the start is tried again.
    if (earlyLogin()?.ok === false) await delay(WATCH_MS.overSsh).then(() => logInEarly(options.host));
    else await delay(options.allHosts || isElsewhere(options) ? WATCH_MS.overSsh : WATCH_MS.here);
  }
}

export function ls(program: Command): void {
  onMachine(program.command("ls"))
    .description("list sessions and what each holds, largest first")
    .addOption(allHostsOption())
    .option("--watch", "list again every few seconds, until interrupted")
    .action((options: Options, command) =>
      options.watch ? watch(options, command) : list(options, command),
    );
}
