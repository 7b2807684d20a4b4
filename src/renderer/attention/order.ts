import { needsYou, type Status } from "../sessions/status.ts";

/** The first after that node, going round, so that one key visits each in turn. */
export function nextNeedingYou(all: Status[], afterNodeId: string | null): Status | undefined {
  const start = afterNodeId === null ? 0 : all.findIndex(({ nodeId }) => nodeId === afterNodeId) + 1;
  const waiting = [...all.slice(start), ...all.slice(0, start)].filter(needsYou);
  return waiting.find(({ nodeId }) => nodeId !== null) ?? waiting[0];
}

export const unreadTagOf = ({ id, unread }: Status): string | null =>
  unread && `${id}/${unread.kind}/${unread.at}`;
