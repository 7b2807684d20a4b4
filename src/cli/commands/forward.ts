import type { Command } from "commander";
import type { Forward } from "../../protocol/forwards.ts";
import { findMachine, type Target, wholeNumber, withHost } from "../arguments.ts";
import { respond } from "../output.ts";
import { chooseRelay } from "../relay-choice.ts";
import { type Call, withSupervisor } from "../supervisor.ts";
import { type Column, table } from "../table.ts";

type Options = Target & { stop?: boolean };

const COLUMNS: Column<Forward>[] = [
  { heading: "HOST", cell: ({ destination }) => destination },
  { heading: "PORT", cell: ({ port }) => String(port), right: true },
  { heading: "HERE", cell: ({ localPort }) => `localhost:${localPort}` },
  { heading: "SESSION", cell: ({ session }) => session?.name ?? "-" },
  { heading: "STATE", cell: ({ trouble }) => trouble ?? "open" },
];

const NO_SUPERVISOR =
  'A forward needs a running supervisor, which keeps it up. Open the app, or run "moorage daemon".';

/** By the name that it was given, where that will do: a forward must be stoppable while its machine is down. */
async function machineAmong(call: Call, forwards: Forward[], { host }: Target): Promise<string> {
  const named = forwards.find(({ destination, machine }) => host === destination || host === machine);
  return named?.machine ?? findMachine(call, { host });
}

async function list(options: Target, command: Command): Promise<void> {
  const forwards = await withSupervisor("read", async (call) => {
    const all = (await call("port.list", {})).forwards;
    if (options.host === undefined || all.length === 0) return all;
    const wanted = await machineAmong(call, all, options);
    return all.filter(({ machine }) => machine === wanted);
  });
  respond(command, { forwards }, table(forwards, COLUMNS, ["No port is forwarded."]));
}

async function start(port: number, options: Target, command: Command): Promise<void> {
  const made = await withSupervisor("write", async (call, _client, isAlone) => {
    if (isAlone) throw new Error(NO_SUPERVISOR);
    return call("port.forward", { machine: await findMachine(call, options), port, ahead: true });
  });
  const warnings = made.trouble ? [`${options.host}: ${made.trouble}`] : [];
  const line = `Port ${port} of ${options.host} is at localhost:${made.localPort}.`;
  respond(command, { ...made, warnings }, [line], warnings);
}

async function stop(port: number, options: Target, command: Command): Promise<void> {
  const { localPort } = await withSupervisor("write", async (call) => {
    const forwards = (await call("port.list", {})).forwards.filter((each) => each.port === port);
    if (forwards.length === 0) throw new Error(`Port ${port} of ${options.host} is not forwarded.`);
    return call("port.stop", { machine: await machineAmong(call, forwards, options), port });
  });
  respond(command, { port, localPort }, [`localhost:${localPort} no longer leads to ${options.host}.`]);
}

export function forward(program: Command): void {
  withHost(program.command("forward"))
    .description("make a port of an SSH machine answer on localhost, or list those that do")
    .argument("[port]", "the port on that machine", wholeNumber(1, 65_535))
    .option("--stop", "stop forwarding it")
    .action((port: number | undefined, { relay, ...given }: Options, command: Command) => {
      // A port is wanted on this computer, which only the supervisor here can bring it to.
      const options = { ...given, host: given.host ?? relay };
      chooseRelay(undefined);
      if (port === undefined)
        return options.stop ? command.error("error: --stop needs a port") : list(options, command);
      if (options.host === undefined) command.error("error: name the port's machine with --host");
      return (options.stop ? stop : start)(port, options, command);
    });
}
