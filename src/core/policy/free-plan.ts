import { groupBy } from "../../protocol/collections.ts";
import { identityOf } from "../../protocol/identity.ts";
import type { Outsider } from "../../protocol/outside.ts";
import { nameOfOutsider } from "../../protocol/outside-text.ts";
import { unwrap } from "../../protocol/reply.ts";
import type { FreeStep, LeftAlone } from "../../protocol/verdicts.ts";
import { straysOf } from "../accounting/totals.ts";
import type { SessionView, View } from "../sessions/view.ts";
import { fewestFor, inSleepingOrder } from "./recency.ts";
import { type Scope, whySpared } from "./spare.ts";

export type Wish = { bytes: number; includeStrays?: boolean };

const whyLeftAlone = (session: SessionView, scope: Scope): string | null =>
  whySpared(session, scope) ?? (session.memoryBytes ? null : "Its memory could not be measured.");

export function agentsLeftAlone({ sessions, settings, titles }: View): LeftAlone[] {
  return sessions
    .flatMap((session) => {
      const { ref, title, memoryBytes: bytes } = session;
      const reason = session.agent && whyLeftAlone(session, settings.values["reaper.scope"]);
      return reason ? { session: ref, title: titles.get(ref.run) ?? title ?? ref.name, bytes, reason } : [];
    })
    .sort((a, b) => (b.bytes ?? 0) - (a.bytes ?? 0));
}

/** Every safe step, with the least disruptive ones ticked: the longest idle agents, and no more than it takes. */
export function planFree(
  { sessions, account, settings, titles }: View,
  { bytes, includeStrays }: Wish,
  now: number,
): FreeStep[] {
  const scope = settings.values["reaper.scope"];
  const sleeps = inSleepingOrder(sessions, now)
    .filter((session) => session.agent && !whyLeftAlone(session, scope))
    .map(({ ref, title, memoryBytes, lastActiveAt }): FreeStep => {
      const idleMs = now - (lastActiveAt ?? now);
      return {
        action: "sleep",
        name: ref.name,
        title: titles.get(ref.run) ?? title ?? ref.name,
        bytes: memoryBytes ?? 0,
        ticked: false,
        session: ref,
        idleMs,
      };
    });
  const strays = straysOf(unwrap(account), titles).filter(({ doubt }) => !doubt);
  const endings = [...groupBy(strays, ({ run }) => run).values()].map(
    (group): FreeStep => ({
      action: "end",
      name: group[0]?.session ?? "",
      title: [...new Set(group.map(({ program }) => program))].join(", "),
      bytes: group.reduce((sum, { memoryBytes }) => sum + (memoryBytes ?? 0), 0),
      ticked: false,
      processes: group.map(identityOf),
      origin: group[0]?.title ?? null,
      commands: [...new Set(group.map(({ command }) => command))],
      ports: [...new Set(group.flatMap(({ ports }) => ports ?? []))],
    }),
  );

  // A sleep loses nothing and a stray may be an overnight job, so strays come last even when allowed.
  const usable = includeStrays ? [...sleeps, ...endings] : sleeps;
  for (const step of fewestFor(bytes, usable, (each) => each.bytes)) step.ticked = true;
  return [...sleeps, ...endings];
}

/** They are not ours, so none is ever ticked. */
export const offerImports = (outside: Outsider[]): FreeStep[] =>
  outside
    .filter(({ importable }) => importable)
    .map((agent) => ({
      action: "import",
      name: agent.where,
      title: nameOfOutsider(agent),
      bytes: agent.memoryBytes ?? 0,
      ticked: false,
      agent,
    }));
