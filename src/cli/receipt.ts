import { describeGain } from "../protocol/receipts.ts";
import type { Receipt } from "../protocol/sessions.ts";
import { warn } from "./output.ts";

export function describeReceipt(outcome: string, receipt: Receipt): string[] {
  warn(receipt.warnings);
  return [
    `${outcome}: ${describeGain(receipt)}.`,
    ...receipt.survivors.map(({ pid, command, why }) => `  still running: ${pid} ${command}. ${why}`),
  ];
}
