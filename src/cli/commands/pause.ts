import type { Command } from "commander";
import { findMachine, onMachine, processId, type Target } from "../arguments.ts";
import { ask } from "../ask.ts";
import { respond } from "../output.ts";
import { withSupervisor } from "../supervisor.ts";

async function setPaused(pid: number, paused: boolean, options: Target, command: Command): Promise<void> {
  const { machine, found } = await withSupervisor("read", async (call) => {
    const machine = await findMachine(call, options);
    return { machine, found: await call("process.find", { machine, pid }) };
  });
  if (paused && found.pauseTerms && !options.yes) {
    if (!process.stdin.isTTY)
      throw new Error(`Nothing was paused. ${found.pauseTerms} Pass --yes to go ahead.`);
    if (!(await ask([`${pid} is ${found.command}`, found.pauseTerms], "Pause it?")))
      throw new Error("Nothing was paused.");
  }
  await withSupervisor("write", async (call) => {
    await findMachine(call, options);
    await call("process.pause", { machine, process: found.process, paused });
  });
  respond(command, { pid }, [
    paused ? `Paused ${pid}. "moorage continue ${pid}" lets it go on.` : `${pid} goes on.`,
  ]);
}

export function pause(program: Command): void {
  onMachine(program.command("pause"))
    .description("stop one process of a session, or a stray, until it is continued")
    .argument("<pid>", "the process", processId)
    .option("-y, --yes", "do not ask")
    .action((pid: number, options: Target, command) => setPaused(pid, true, options, command));
  onMachine(program.command("continue"))
    .description("let a paused process go on")
    .argument("<pid>", "the process", processId)
    .action((pid: number, options: Target, command) => setPaused(pid, false, options, command));
}
