import { parseSize } from "../../protocol/format.ts";
import type { Memory } from "../../protocol/memory.ts";
import type { Settings } from "../../protocol/settings.ts";
import { entriesNaming } from "../machine/link.ts";
import type { SessionView, View } from "../sessions/view.ts";
import { isStrained, type Pressure, roomIn } from "./pressure.ts";
import { whyNotOurs } from "./spare.ts";

/** A stall and a kernel's warning both linger for about this long after their cause has gone. */
export const LINGERING_MS = 60_000;

/** Nothing automatic reads or touches an SSH machine unless the user has turned the reaper on there. */
export const isTended = (machine: View["machine"], settings: Settings): boolean =>
  machine.can.bePolled || entriesNaming(machine, settings["reaper.machines"]).length > 0;

export const hasMemoryBudget = (machine: View["machine"], settings: Settings): boolean =>
  isTended(machine, settings) && settings["budget.memory"] !== "off";

export const workingLimitOf = (machine: View["machine"], settings: Settings): number | null =>
  isTended(machine, settings) ? settings["budget.working"] : null;

/** Null unless the user has set one. */
export const sizeOf = (settings: Settings): number | null => parseSize(settings["budget.memory"]);

export const ourSessions = ({ sessions, settings }: View): SessionView[] =>
  sessions.filter((session) => !whyNotOurs(session, settings.values["reaper.scope"]));

/** What could not be measured counts for nothing, since no reading is no pressure. */
export const measuredBytes = (sessions: SessionView[]): number =>
  sessions.reduce((sum, { memoryBytes }) => sum + (memoryBytes ?? 0), 0);

/** The most that sessions may hold while the machine is strained by an amount that it does not name. */
export type Ceiling = { bytes: number; at: number };

/** It begins at what is held, so that a start must be paid for by a sleep, and comes down while the pressure lasts. */
export function nextCeiling(
  before: Ceiling | null,
  { memory, usedBytes, pressure }: { memory: Memory | null; usedBytes: number; pressure: Pressure | null },
  settings: Settings,
  now: number,
): Ceiling | null {
  if (!isStrained(memory, settings)) return null;
  if (!before) return { bytes: usedBytes, at: now };
  if (!pressure?.isLingering || now - before.at < LINGERING_MS) return before;
  return { bytes: Math.max(0, before.bytes - pressure.shortfallBytes), at: now };
}

/** `isOfMachine`: the machine sets it, and not a size from the settings. */
export type Limit = { bytes: number; isOfMachine: boolean };

/** The most that our sessions may hold now. A size that is set never allows more than the machine does. */
export function limitOf(
  { memory, usedBytes, ceiling }: { memory: Memory | null; usedBytes: number; ceiling: Ceiling | null },
  settings: Settings,
): Limit | null {
  if (settings["budget.memory"] === "off") return null;
  const none = Number.POSITIVE_INFINITY;
  const size = sizeOf(settings) ?? none;
  const bytes = Math.min(size, usedBytes + (roomIn(memory, settings) ?? none), ceiling?.bytes ?? none);
  return bytes === none ? null : { bytes: Math.max(0, bytes), isOfMachine: bytes < size };
}
