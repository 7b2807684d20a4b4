import { z } from "zod";

export const Bytes = z.number().nonnegative();

export const Memory = z.object({
  totalBytes: Bytes,
  availableBytes: Bytes,
  swap: z.object({ totalBytes: Bytes, usedBytes: Bytes }).nullable(),
  /** The total is a container's limit, not the machine's RAM. */
  limited: z.boolean(),
  /** Linux: the share of the last minute in which every task waited for memory. */
  stallPercent: z.number().optional(),
  /** macOS: 1 is normal, 2 a warning and 4 critical. Null if it could not be read. */
  kernelPressure: z.number().nullable().optional(),
  /** macOS: how much more its compressor holds than it takes. */
  compressedAwayBytes: Bytes.optional(),
  ptys: z.object({ used: z.int(), limit: z.int() }).optional(),
});
export type Memory = z.infer<typeof Memory>;

export const MemoryReading = z.object({
  /** The machine as people know it. */
  label: z.string(),
  memory: Memory.nullable(),
  /** Why `memory` is null. */
  reason: z.string().nullable(),
  readAt: z.number(),
});
export type MemoryReading = z.infer<typeof MemoryReading>;
