import { formatDuration } from "../../protocol/format.ts";
import type { SessionRef } from "../../protocol/names.ts";
import type { SessionStatus } from "../../protocol/status.ts";

const IDLE_AGE_SHOWN_MS = 30 * 60_000;

export type Status = SessionStatus & { id: string };

export const idOf = ({ machine, socket, name, run }: SessionRef): string =>
  JSON.stringify([machine, socket, name, run]);

export type Titled = Pick<SessionStatus, "title" | "ref">;

export const titleOf = ({ title, ref }: Titled): string => title ?? ref.name;

export const needsYou = ({ turn }: SessionStatus): boolean => turn === "needs-you";

export function idleAgeOf({ turn, asleep, lastActiveAt }: SessionStatus, nowMs: number): string | null {
  if (asleep || lastActiveAt === null || turn === "working" || turn === "needs-you") return null;
  const idleMs = nowMs - lastActiveAt;
  return idleMs >= IDLE_AGE_SHOWN_MS ? formatDuration(idleMs) : null;
}

/** One that has exited has a figure only for the jobs that it has left running. */
export const holdsMemory = ({
  exited,
  memoryBytes,
}: Pick<SessionStatus, "exited" | "memoryBytes">): boolean => !exited || Boolean(memoryBytes);
