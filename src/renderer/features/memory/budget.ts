import { useStore } from "zustand";
import type { Budget } from "../../../protocol/budget.ts";
import { formatBytes } from "../../../protocol/format.ts";
import { useSupervisor } from "../../supervisor/context.ts";

export const useBudget = (machine: string): Budget | undefined =>
  useStore(useSupervisor().budgets, (budgets) => budgets[machine]);

/** As in "1.2 GB of 6.0 GB". Null where there is no limit to measure against. */
export const describeUse = ({ usedBytes, limitBytes }: Budget): string | null =>
  limitBytes === null
    ? null
    : `${usedBytes === null ? "Not measured," : formatBytes(usedBytes)} of ${formatBytes(limitBytes)}`;

/** A queue that is not empty has a mark of its own. */
export const describeCounts = ({ awake, asleep, queue }: Budget): string =>
  `${awake} awake · ${asleep} asleep${queue.length === 0 ? " · 0 queued" : ""}`;
