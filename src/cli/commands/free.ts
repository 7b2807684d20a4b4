import type { Command } from "commander";
import { formatBytes } from "../../protocol/format.ts";
import { mergeReceipts } from "../../protocol/receipts.ts";
import type { FreeStep } from "../../protocol/reclaiming.ts";
import { parseSize } from "../../protocol/size.ts";
import { confirm } from "../ask.ts";
import { respond, warn } from "../output.ts";
import { describeReceipt } from "../receipt.ts";
import { withSupervisor } from "../supervisor.ts";
import { table } from "../table.ts";
import { findMachine, onMachine, type Target } from "../target.ts";

type Options = Target & { dryRun?: boolean; includeStrays?: boolean; yes?: boolean };

const total = (steps: FreeStep[]) => steps.reduce((sum, { bytes }) => sum + bytes, 0);

function shortfall(wantedBytes: number, steps: FreeStep[], all: FreeStep[]): string[] {
  if (total(steps) >= wantedBytes) return [];
  const strays = total(all.filter(({ action, ticked }) => action === "end" && !ticked));
  const hint = strays > 0 ? ` Strays hold ${formatBytes(strays)} more: see --include-strays.` : "";
  return [`Only ${formatBytes(total(steps))} of ${formatBytes(wantedBytes)} can be freed safely.${hint}`];
}

const describePlan = async (steps: FreeStep[]): Promise<string[]> =>
  steps.length === 0
    ? []
    : table(steps, [
        { heading: "ACTION", cell: ({ action }) => (action === "end" ? "end strays of" : action) },
        { heading: "NAME", cell: ({ name }) => name },
        { heading: "MEMORY", cell: ({ bytes }) => formatBytes(bytes), right: true },
        { heading: "TITLE", cell: ({ title }) => title },
      ]);

/** Each step is judged again as it is done, and one that is refused then does not stop the others. */
const carryOut = (machine: string, steps: FreeStep[], target: Target) =>
  withSupervisor("write", async (call, client) => {
    await findMachine(call, target);
    const replies = await Promise.all(
      steps.map((step) =>
        step.action === "sleep"
          ? client.call("session.sleep", { session: step.session, mode: "freeing" })
          : client.call("processes.end", { machine, kind: "strays", processes: step.processes }),
      ),
    );
    const receipt = mergeReceipts(replies.filter((reply) => reply.ok));
    const refusals = replies.flatMap((reply) => (reply.ok ? [] : reply.reason));
    if (refusals.length === steps.length) throw new Error(refusals.join(" "));
    return { ...receipt, warnings: [...receipt.warnings, ...refusals] };
  });

export function free(program: Command): void {
  onMachine(program.command("free"))
    .description("give back an amount of memory by putting idle agents to sleep")
    .argument("<size...>", "such as 4G, 1.5GB or 500m")
    .option("--dry-run", "only print the plan")
    .option("--include-strays", "also end strays, if sleeping is not enough")
    .option("-y, --yes", "do not ask")
    .action(async (words: string[], options: Options, command: Command) => {
      const bytes =
        parseSize(words.join(" ")) ??
        command.error(`error: "${words.join(" ")}" is not a size such as 4G or 500M`);
      const { machine, plan } = await withSupervisor("read", async (call) => {
        const machine = await findMachine(call, options);
        return {
          machine,
          plan: await call("free.plan", { machine, bytes, includeStrays: options.includeStrays }),
        };
      });
      const steps = plan.steps.filter(({ ticked }) => ticked);
      const warnings = [...plan.warnings, ...shortfall(bytes, steps, plan.steps)];
      const result = { steps, expectedBytes: total(steps), wantedBytes: bytes, warnings };
      const preview = async () => [
        ...(await describePlan(steps)),
        `This gives back about ${formatBytes(total(steps))}.`,
      ];
      if (!command.optsWithGlobals().json) warn(warnings);
      if (options.dryRun) return respond(command, result, preview);

      if (steps.length > 0 || !process.stdin.isTTY) await confirm(await preview(), "Go ahead?", options.yes);
      const receipt = steps.length > 0 ? await carryOut(machine, steps, options) : mergeReceipts([]);
      await respond(command, { ...result, ...receipt, warnings: [...warnings, ...receipt.warnings] }, () =>
        describeReceipt("Done", receipt),
      );
    });
}
