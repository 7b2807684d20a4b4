import { type Command, Option } from "commander";
import { formatBytes, plural } from "../../protocol/format.ts";
import type { Socket } from "../../protocol/names.ts";
import { LOCAL, SOCKETS } from "../../protocol/places.ts";
import { describeGain, mergeReceipts } from "../../protocol/receipts.ts";
import type { Receipt, Session } from "../../protocol/sessions.ts";
import { confirm } from "../ask.ts";
import { bytesOrUnknown, respond, warn } from "../output.ts";
import { strayTable } from "../strays.ts";
import { withSupervisor } from "../supervisor.ts";

type Options = { socket?: Socket; strays?: boolean; yes?: boolean };

const CLAIMS = {
  node: "Its node goes with it.",
  orphan: "It has no node.",
  "other-app": "It belongs to another app or profile.",
  unknown: "It may belong to another app.",
};

function consequences({
  name,
  title,
  claim,
  memoryBytes,
  childCount,
  ports,
  processes,
  sharedServices,
}: Session): string[] {
  const holds = memoryBytes === null ? "could not be measured" : `holds ${formatBytes(memoryBytes)}`;
  const children = childCount ? `, with ${plural(childCount, "child process", "child processes")}` : "";
  return [
    `${title ? `${title} (${name})` : name} ${holds}${children}. ${CLAIMS[claim]}`,
    ...(ports?.length ? [`It listens on ${ports.join(", ")}.`] : []),
    ...(processes ?? [])
      .filter(({ leftTree }) => leftTree)
      .map(
        ({ pid, command, memoryBytes }) => `  also ends ${pid} (${bytesOrUnknown(memoryBytes)}): ${command}`,
      ),
    ...sharedServices.map(({ pid, kind, command }) => `  leaves ${pid} (${kind}): ${command}`),
  ];
}

function describeReceipt(what: string, receipt: Receipt): string[] {
  warn(receipt.warnings);
  return [
    `Ended ${what}: ${describeGain(receipt)}.`,
    ...receipt.survivors.map(({ pid, command, why }) => `  still running: ${pid} ${command}. ${why}`),
  ];
}

/** The terminal that this runs in may be the one that ends. */
const outliveTerminal = () => process.on("SIGHUP", () => {});

async function killSession(name: string, { socket, yes }: Options): Promise<Receipt> {
  const { session, details } = await withSupervisor("read", async (call) => {
    const { session } = await call("session.find", { machine: LOCAL, name, socket });
    return { session, details: yes ? [] : (await call("session.preview", { sessions: [session] })).sessions };
  });
  await confirm(
    details.length > 0 ? details.flatMap(consequences) : [`${name} is asleep. Its node goes.`],
    "End it?",
    yes,
  );
  outliveTerminal();
  return withSupervisor("write", (call) => call("session.end", { session }));
}

async function killStrays({ yes }: Options): Promise<Receipt> {
  const { strays, warnings } = await withSupervisor("read", (call) =>
    call("machine.sweep", { machine: LOCAL }),
  );
  if (!strays)
    throw new Error(`Nothing was ended: strays could not be told from members. ${warnings.join(" ")}`);
  if (strays.length === 0) return mergeReceipts([]);
  await confirm(await strayTable(strays), `End ${plural(strays.length, "stray")}?`, yes);
  return withSupervisor("write", (call) =>
    call("processes.end", { machine: LOCAL, kind: "strays", processes: strays }),
  );
}

export function kill(program: Command): void {
  program
    .command("kill")
    .description("end a session with its processes and its node, or end all strays")
    .argument("[name]", "the session's exact name")
    .addOption(new Option("--socket <socket>", "which socket, if the name is on both").choices(SOCKETS))
    .addOption(new Option("--strays", "end what outlived its session").conflicts("socket"))
    .option("-y, --yes", "do not ask")
    .action(async (name: string | undefined, options: Options, command: Command) => {
      if ((name === undefined) !== Boolean(options.strays))
        command.error("error: give either a session's name or --strays");
      const receipt = await (name === undefined ? killStrays(options) : killSession(name, options));
      await respond(command, receipt, () => describeReceipt(name ?? "strays", receipt));
    });
}
