import type { Command } from "commander";
import { plural } from "../../protocol/format.ts";
import { identityOf } from "../../protocol/identity.ts";
import { cautionsAmong, IMPORT_TERMS } from "../../protocol/outside-text.ts";
import { mergeReceipts } from "../../protocol/receipts.ts";
import { findMachine, onMachine, processId, type Target } from "../arguments.ts";
import { confirm } from "../ask.ts";
import { describeReceipt, printLines, respond, wantsJson } from "../output.ts";
import { outliveTerminal } from "../signals.ts";
import { withSupervisor } from "../supervisor.ts";
import { outsideTable } from "../table.ts";

const NOT_OUTSIDE = 'It is no agent of yours that runs outside Moorage. "moorage ls" gives the pid of each.';

export function importAgents(program: Command): void {
  onMachine(program.command("import"))
    .description("turn idle agents that run outside Moorage into sleeping nodes")
    .argument("<pid...>", 'as "moorage ls" lists them', (text, earlier: number[] = []) => [
      ...earlier,
      processId(text),
    ])
    .option("-y, --yes", "do not ask")
    .action(async (pids: number[], options: Target, command: Command) => {
      const { machine, outside } = await withSupervisor("read", async (call) => {
        const machine = await findMachine(call, options);
        return { machine, ...(await call("outside.list", { machine })) };
      });
      const named = [...new Set(pids)].map((pid) => ({
        pid,
        agent: outside.find((each) => each.pid === pid),
      }));
      const agents = named.flatMap(({ agent }) => (agent?.importable ? agent : []));
      const left = named.flatMap(({ pid, agent }) =>
        agent?.importable ? [] : { pid, reason: agent?.reason ?? NOT_OUTSIDE },
      );

      let result = { imported: [] as { pid: number; name: string }[], refused: left, ...mergeReceipts([]) };
      if (agents.length > 0) {
        await confirm(
          [...outsideTable(agents), IMPORT_TERMS, ...cautionsAmong(agents)],
          "Bring in?",
          options.yes,
        );
        outliveTerminal();
        const done = await withSupervisor("write", async (call) => {
          await findMachine(call, options);
          return call("outside.import", { machine, processes: agents.map(identityOf) });
        });
        const unasked = options.yes
          ? cautionsAmong(agents.filter(({ pid }) => done.imported.some((each) => each.pid === pid)))
          : [];
        result = {
          ...done,
          refused: [...left, ...done.refused],
          warnings: [...done.warnings, ...unasked],
        };
      }

      const { imported, refused } = result;
      const refusals = refused.map(({ pid, reason }) => `${pid} was not brought in. ${reason}`);
      const lines = [
        ...imported.map(({ pid, name }) => `${pid} is asleep as ${name}.`),
        ...(imported.length > 0
          ? describeReceipt(`Brought in ${plural(imported.length, "agent")}`, result)
          : []),
      ];
      const verdict = refused.length > 0 && { ok: false, reason: refusals.join(" ") };
      respond(command, { ...result, ...verdict }, lines, result.warnings);
      if (!verdict) return;
      if (!wantsJson(command))
        printLines(
          refusals.map((line) => `moorage: ${line}`),
          process.stderr,
        );
      process.exitCode = 1;
    });
}
