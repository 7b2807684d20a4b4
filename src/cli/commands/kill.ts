import { type Command, Option } from "commander";
import { withDescendants } from "../../protocol/family.ts";
import { formatBytes, plural } from "../../protocol/format.ts";
import { mergeReceipts } from "../../protocol/receipts.ts";
import { reasonOf } from "../../protocol/reply.ts";
import type { Process, Receipt, Session } from "../../protocol/sessions.ts";
import { findMachine, findSession, onOneSession, processId, type Target } from "../arguments.ts";
import { confirm } from "../ask.ts";
import { bytesOrUnknown, describeReceipt, respond } from "../output.ts";
import { outliveTerminal } from "../signals.ts";
import { type Call, withSupervisor } from "../supervisor.ts";
import { strayTable } from "../table.ts";

type Options = Target & { strays?: boolean; spare?: number[] };

const CLAIMS = {
  node: "Its node goes with it.",
  orphan: "It has no node.",
  "other-app": "It belongs to another app or profile.",
  unknown: "It may belong to another app.",
};

/** Throws for a pid that is not among them: a slip there would end the very process that was to be kept. */
function toSpare<Item extends Process>(processes: Item[], { spare = [] }: Options, among: string): Item[] {
  const unknown = spare.find((pid) => !processes.some((process) => process.pid === pid));
  if (unknown) throw new Error(`Nothing was ended: ${unknown} is not ${among}.`);
  return [
    ...withDescendants(
      processes,
      processes.filter(({ pid }) => spare.includes(pid)),
    ),
  ];
}

function consequences(session: Session, spared: Process[]): string[] {
  const { name, title, claim, memoryBytes, childCount, ports, processes, sharedServices, agent, turn } =
    session;
  const holds = memoryBytes === null ? "could not be measured" : `holds ${formatBytes(memoryBytes)}`;
  const children = childCount ? `, with ${plural(childCount, "child process", "child processes")}` : "";
  return [
    `${title ? `${title} (${name})` : name} ${holds}${children}. ${CLAIMS[claim]}`,
    ...(agent ? [`${agent.label} is in it, and its turn is ${turn}.`] : []),
    ...(ports?.length ? [`It listens on ${ports.join(", ")}.`] : []),
    ...(processes ?? []).map((process) => {
      const { pid, command, memoryBytes, leftTree, doubt } = process;
      const verb = spared.includes(process) || doubt ? "leaves" : leftTree ? "also ends" : "ends";
      return `  ${verb} ${pid} (${bytesOrUnknown(memoryBytes)}): ${command}${doubt ? `. ${doubt}` : ""}`;
    }),
    ...sharedServices.map(({ pid, kind, command }) => `  leaves ${pid} (${kind}): ${command}`),
  ];
}

function nothingEnded(error: unknown): never {
  throw new Error(`Nothing was ended. ${reasonOf(error)}`);
}

/** The supervisor that was asked before the question may have gone since. */
const reconnect = (call: Call, options: Options) => findMachine(call, options).catch(nothingEnded);

async function killSession(name: string, options: Options): Promise<Receipt> {
  const { yes } = options;
  const { session, live } = await withSupervisor("read", async (call) => {
    const { session } = await findSession(call, name, options).catch(nothingEnded);
    const preview = yes && !options.spare ? null : await call("session.preview", { sessions: [session] });
    return { session, live: preview?.sessions[0] };
  });
  const services = new Set(live?.sharedServices.map(({ pid }) => pid));
  const members = { spare: options.spare?.filter((pid) => !services.has(pid)) };
  const spare = toSpare(live?.processes ?? [], members, `a process of ${name}`);
  await confirm(
    live ? consequences(live, spare) : [`${name} is asleep. Its node goes, with its saved screen.`],
    "End it?",
    yes,
  );
  outliveTerminal();
  return withSupervisor("write", async (call) => {
    await reconnect(call, options);
    return call("session.end", { session, spare });
  });
}

/** `which` is a pid, or the name of the session that they came from. Without it, all of this profile's are meant. */
async function killStrays(which: string | undefined, options: Options): Promise<Receipt> {
  const { machine, sweep } = await withSupervisor("read", async (call) => {
    const machine = await findMachine(call, options).catch(nothingEnded);
    return { machine, sweep: await call("machine.sweep", { machine }) };
  });
  if (!sweep.strays)
    throw new Error(`Nothing was ended: strays could not be told from members. ${sweep.warnings.join(" ")}`);
  const all = [...sweep.strays, ...sweep.services];
  const byPid = all.filter(({ pid }) => String(pid) === which?.trim());
  const named = byPid.length > 0 ? byPid : all.filter(({ session }) => session === which?.trim());
  if (which !== undefined && named.length === 0)
    throw new Error(`Nothing was ended: no stray has the pid ${which}, or came from a session of that name.`);

  const spared = toSpare(all, options, "a stray");
  const meant = which === undefined ? all.filter(({ doubt }) => !doubt) : [...withDescendants(all, named)];
  const processes = meant.filter((stray) => !spared.includes(stray));
  const survivors = (which === undefined ? sweep.strays : meant)
    .filter((stray) => !processes.includes(stray))
    .map(({ pid, command, doubt }) => {
      const why = spared.some((each) => each.pid === pid)
        ? "You chose to keep it."
        : `${doubt} It goes only when it is named.`;
      return { pid, command, why };
    });
  if (processes.length === 0) return { ...mergeReceipts([]), survivors };
  const doubts = new Set(processes.flatMap(({ doubt }) => doubt ?? []));
  await confirm(
    [...strayTable(processes), ...doubts],
    `End ${plural(processes.length, "stray")}?`,
    options.yes,
  );
  const receipt = await withSupervisor("write", async (call) => {
    await reconnect(call, options);
    return call("process.end", {
      machine,
      kind: "strays",
      processes,
      spare: spared,
      named: which !== undefined,
    });
  });
  return { ...receipt, survivors: [...receipt.survivors, ...survivors] };
}

export function kill(program: Command): void {
  onOneSession(program.command("kill"), "[name]")
    .description("end a session with its processes and its node, or end all strays")
    .addOption(
      new Option(
        "--strays",
        "end what outlived a session of this profile; or, with a name or a pid, only those strays",
      ).conflicts("socket"),
    )
    .option(
      "--spare <pid>",
      "leave that process running, with all below it; may be repeated",
      (text, earlier: number[] = []) => [...earlier, ...text.split(",").map(processId)],
    )
    .option("-y, --yes", "do not ask")
    .action(async (name: string | undefined, options: Options, command: Command) => {
      if (name === undefined && !options.strays)
        command.error("error: give either a session's name or --strays");
      const receipt = await (options.strays || name === undefined
        ? killStrays(name, options)
        : killSession(name, options));
      const outcome = options.strays
        ? "Ended strays"
        : `${receipt.ended.length === 0 ? "Removed the node" : "Ended"} ${name}`;
      respond(command, receipt, describeReceipt(outcome, receipt), receipt.warnings);
    });
}
