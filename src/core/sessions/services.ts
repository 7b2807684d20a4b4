import { groupBy, indexBy } from "../../protocol/collections.ts";
import type { Account, Group } from "../accounting/membership.ts";
import { mayServe, weighServices, withClientElsewhere } from "../accounting/serving.ts";
import type { Machine, OpenSocket } from "../machine/machine.ts";

/** Asks only about what has left a terminal, and about the rest of its session only if that may hold a client. */
async function readSockets(machine: Machine, groups: Group[]): Promise<Map<Group, OpenSocket[]>> {
  const groupOf = new Map(groups.flatMap((group) => group.members.map(({ row }) => [row.pid, group])));
  const ask = async (pids: number[]) => (pids.length > 0 ? machine.sockets(pids) : []);
  const asked = new Set(groups.flatMap(mayServe).map(({ pid }) => pid));
  const first = await ask([...asked]);
  const withClients = new Set(withClientElsewhere(first).map(({ pid }) => groupOf.get(pid)));
  const rest = [...groupOf].flatMap(([pid, group]) => (withClients.has(group) && !asked.has(pid) ? pid : []));
  const byGroup = groupBy([...first, ...(await ask(rest))], ({ pid }) => groupOf.get(pid));
  return new Map(groups.map((group) => [group, byGroup.get(group) ?? []]));
}

/** Tells what serves others from what belongs to its session. Without `look`, it goes by what was seen before. */
export async function weighGroups(machine: Machine, groups: Group[], look: boolean): Promise<Group[]> {
  const sockets = look ? await readSockets(machine, groups).catch(() => "failed" as const) : "unread";
  return groups.map((group) =>
    weighServices(group, sockets instanceof Map ? (sockets.get(group) ?? []) : sockets),
  );
}

export async function withServices(machine: Machine, account: Account, look: boolean): Promise<Account> {
  const groups = await weighGroups(machine, [...account.groups.values()], look);
  return { ...account, groups: indexBy(groups, ({ origin }) => origin.run) };
}
