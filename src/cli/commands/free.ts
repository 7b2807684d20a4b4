import type { Command } from "commander";
import { formatBytes, parseSize } from "../../protocol/format.ts";
import type { OutputOf } from "../../protocol/operations.ts";
import { bytesOf, mergeReceipts } from "../../protocol/receipts.ts";
import { unwrap } from "../../protocol/reply.ts";
import type { Receipt } from "../../protocol/sessions.ts";
import type { FreeStep } from "../../protocol/verdicts.ts";
import { findMachine, onMachine, type Target } from "../arguments.ts";
import { confirm } from "../ask.ts";
import { describeReceipt, printLines, respond, wantsJson, warn } from "../output.ts";
import { withSupervisor } from "../supervisor.ts";
import { table } from "../table.ts";

type Options = Target & { dryRun?: boolean; includeStrays?: boolean; yes?: boolean };

function shortfallOf({ shortfall, steps }: OutputOf<"free.plan">): string[] {
  const strays = bytesOf(steps.filter(({ action, ticked }) => action === "end" && !ticked));
  const hint = strays > 0 ? ` Strays hold ${formatBytes(strays)} more: see --include-strays.` : "";
  const outside = bytesOf(steps.filter(({ action }) => action === "import"));
  const offer =
    outside > 0
      ? ` Idle agents outside Moorage hold ${formatBytes(outside)}: see "moorage ls" and "moorage import".`
      : "";
  return shortfall ? [shortfall + hint + offer] : [];
}

const describePlan = (steps: FreeStep[]): string[] =>
  table(steps, [
    { heading: "ACTION", cell: ({ action }) => (action === "end" ? "end strays of" : action) },
    { heading: "NAME", cell: ({ name }) => name },
    { heading: "MEMORY", cell: ({ bytes }) => formatBytes(bytes), right: true },
    { heading: "TITLE", cell: ({ title }) => title },
  ]);

async function carryOut(
  machine: string,
  steps: FreeStep[],
  target: Target,
  showsProgress: boolean,
): Promise<Receipt> {
  const { outcomes } = await withSupervisor("write", async (call, client) => {
    await findMachine(call, target);
    let done = 0;
    const onProgress = ({ outcomes }: OutputOf<"free.run">) => {
      const lines = outcomes.map(
        ({ step, reply }) =>
          `${++done} of ${steps.length}: ${step.title}, ${reply.ok ? "done" : "left alone"}`,
      );
      if (showsProgress) printLines(lines, process.stderr);
    };
    return unwrap(await client.call("free.run", { machine, steps }, { onProgress }));
  });
  const receipt = mergeReceipts(outcomes.flatMap(({ reply }) => (reply.ok ? reply : [])));
  const refusals = outcomes.flatMap(({ reply }) => (reply.ok ? [] : reply.reason));
  if (refusals.length === steps.length) throw new Error(refusals.join(" "));
  return { ...receipt, warnings: [...receipt.warnings, ...refusals] };
}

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
      const warnings = [...plan.warnings, ...shortfallOf(plan)];
      const result = { steps, expectedBytes: plan.expectedBytes, wantedBytes: bytes, warnings };
      const preview = [...describePlan(steps), `This gives back about ${formatBytes(plan.expectedBytes)}.`];
      if (!wantsJson(command)) warn(warnings);
      if (options.dryRun) return respond(command, result, preview);

      if (steps.length > 0 || !process.stdin.isTTY) await confirm(preview, "Go ahead?", options.yes);
      const receipt =
        steps.length > 0
          ? await carryOut(machine, steps, options, process.stderr.isTTY || !wantsJson(command))
          : mergeReceipts([]);
      const whole = { ...result, ...receipt, warnings: [...warnings, ...receipt.warnings] };
      respond(command, whole, describeReceipt("Done", receipt), receipt.warnings);
    });
}
