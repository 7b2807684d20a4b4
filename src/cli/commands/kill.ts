import { type Command, Option } from "commander";
import { formatBytes, plural } from "../../protocol/format.ts";
import { mergeReceipts } from "../../protocol/receipts.ts";
import { reasonOf } from "../../protocol/reply.ts";
import type { Receipt, Session } from "../../protocol/sessions.ts";
import { findMachine, findSession, onOneSession, type Target } from "../arguments.ts";
import { confirm } from "../ask.ts";
import { bytesOrUnknown, describeReceipt, respond } from "../output.ts";
import { outliveTerminal } from "../signals.ts";
import { type Call, withSupervisor } from "../supervisor.ts";
import { strayTable } from "../table.ts";

type Options = Target & { strays?: boolean };

const CLAIMS = {
  node: "Its node goes with it.",
  orphan: "It has no node.",
  "other-app": "It belongs to another app or profile.",
  unknown: "It may belong to another app.",
};

function consequences(session: Session): string[] {
  const { name, title, claim, memoryBytes, childCount, ports, processes, sharedServices, agent, turn } =
    session;
  const holds = memoryBytes === null ? "could not be measured" : `holds ${formatBytes(memoryBytes)}`;
  const children = childCount ? `, with ${plural(childCount, "child process", "child processes")}` : "";
  return [
    `${title ? `${title} (${name})` : name} ${holds}${children}. ${CLAIMS[claim]}`,
    ...(agent ? [`${agent.label} is in it, and its turn is ${turn}.`] : []),
    ...(ports?.length ? [`It listens on ${ports.join(", ")}.`] : []),
    ...(processes ?? [])
      .filter(({ leftTree }) => leftTree)
      .map(
        ({ pid, command, memoryBytes }) => `  also ends ${pid} (${bytesOrUnknown(memoryBytes)}): ${command}`,
      ),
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
  const { session, details } = await withSupervisor("read", async (call) => {
    const { session } = await findSession(call, name, options).catch(nothingEnded);
    return { session, details: yes ? [] : (await call("session.preview", { sessions: [session] })).sessions };
  });
  await confirm(
    details.length > 0 ? details.flatMap(consequences) : [`${name} is asleep. Its node goes.`],
    "End it?",
    yes,
  );
  outliveTerminal();
  return withSupervisor("write", async (call) => {
    await reconnect(call, options);
    return call("session.end", { session });
  });
}

async function killStrays(options: Options): Promise<Receipt> {
  const { machine, sweep } = await withSupervisor("read", async (call) => {
    const machine = await findMachine(call, options).catch(nothingEnded);
    return { machine, sweep: await call("machine.sweep", { machine }) };
  });
  const { strays, warnings } = sweep;
  if (!strays)
    throw new Error(`Nothing was ended: strays could not be told from members. ${warnings.join(" ")}`);
  if (strays.length === 0) return mergeReceipts([]);
  await confirm(strayTable(strays), `End ${plural(strays.length, "stray")}?`, options.yes);
  return withSupervisor("write", async (call) => {
    await reconnect(call, options);
    return call("process.end", { machine, kind: "strays", processes: strays });
  });
}

export function kill(program: Command): void {
  onOneSession(program.command("kill"), "[name]")
    .description("end a session with its processes and its node, or end all strays")
    .addOption(new Option("--strays", "end what outlived its session").conflicts("socket"))
    .option("-y, --yes", "do not ask")
    .action(async (name: string | undefined, options: Options, command: Command) => {
      if ((name === undefined) !== Boolean(options.strays))
        command.error("error: give either a session's name or --strays");
      const receipt = await (name === undefined ? killStrays(options) : killSession(name, options));
      const verb = name !== undefined && receipt.ended.length === 0 ? "Removed the node" : "Ended";
      respond(command, receipt, describeReceipt(`${verb} ${name ?? "strays"}`, receipt), receipt.warnings);
    });
}
