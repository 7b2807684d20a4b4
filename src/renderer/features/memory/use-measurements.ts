import { useCallback, useEffect, useMemo, useRef, useState } from "react";
import type { Client } from "../../../protocol/client.ts";
import { identityOf } from "../../../protocol/identity.ts";
import type { ReplyOf } from "../../../protocol/operations.ts";
import { failure } from "../../../protocol/reply.ts";
import type { Sweep } from "../../../protocol/sessions.ts";
import type { Points } from "../../../protocol/verdicts.ts";
import { NOT_CONNECTED } from "../../supervisor/connection.ts";
import { isDown } from "../../supervisor/machines.ts";
import { seriesKeyOf, within } from "../../supervisor/points.ts";
import { useLatest } from "../../ui/use-latest.ts";
import { useInEachScope } from "../../window/context.tsx";
import { type Side, useMachinesInEachScope } from "../../window/joined-machines.ts";
import { isAway, maySeeMemory, useStandings } from "../../window/reach.ts";
import type { Cpu } from "./list/view.ts";

const RECENT_MS = 3600_000;

/** Each session's last hour before a sweep. Empty if it cannot be read. */
async function readRecentHistory(call: Client["call"], machine: string, sweptAt: number) {
  const since = sweptAt - RECENT_MS;
  const reply = await call("machine.history", { machine, since });
  return new Map(
    (reply.ok ? reply.sessions : []).map((each) => [seriesKeyOf(each), within(each.points, since, sweptAt)]),
  );
}

export type Measurement = {
  side: Side;
  /** It is not for a viewer of one project to see, which is no failure. */
  isWithheld: boolean;
  /** Null until there is something to show. */
  reply: ReplyOf<"machine.sweep"> | null;
  sweeping: boolean;
  /** Never shown beside another sweep, whose pids may be reused. */
  cpu: Cpu;
  cpuFailure: string | null;
  history: ReadonlyMap<string, Points>;
};

const NO_CPU = { cpu: new Map(), cpuFailure: null };
const UNMEASURED = { isWithheld: false, reply: null, sweeping: true, history: new Map(), ...NO_CPU };

async function readCpu(call: Client["call"], machine: string, sweep: Sweep) {
  const members = sweep.sessions.flatMap((session) => session.processes ?? []);
  const processes = [...members, ...(sweep.strays ?? []), ...sweep.services].map(identityOf);
  if (processes.length === 0) return NO_CPU;
  const reply = await call("process.cpu", { machine, processes });
  return reply.ok
    ? { ...NO_CPU, cpu: new Map(reply.usage.map(({ pid, percent }) => [pid, percent])) }
    : { ...NO_CPU, cpuFailure: reply.reason };
}

const linkOf = ({ scope, machine }: Side) =>
  scope.supervisor.machines.getState().find(({ id }) => id === machine);

export const canMeasure = ({ scope }: Side): boolean => maySeeMemory(scope) && !isAway(scope);

function shownOf(side: Side, last: Measurement = { side, ...UNMEASURED }): Measurement {
  const unasked = { side, ...UNMEASURED, sweeping: false };
  const reason = linkOf(side)?.reason;
  if (!maySeeMemory(side.scope)) return { ...unasked, isWithheld: true };
  if (isAway(side.scope)) return { ...unasked, reply: failure(reason ?? NOT_CONNECTED) };
  if (!last.reply?.ok) return last;
  // Old figures would pass for new ones.
  if (reason) return { ...last, reply: failure(reason) };
  const names = side.scope.supervisor.names.getState();
  const sessions = last.reply.sessions.map((each) => ({
    ...each,
    title: names.short(each),
    project: names.projectOf(each),
  }));
  return { ...last, reply: { ...last.reply, sessions } };
}

/** Sweeps each side once as it joins `sides`, and then when asked or when its link returns. None waits for another. */
export function useMeasurements(sides: Side[]) {
  const [standings, links] = [useStandings(), useMachinesInEachScope()];
  const names = useInEachScope(({ supervisor }) => supervisor.names);
  const clients = useInEachScope(
    ({ supervisor }) => supervisor.connection,
    ({ client }) => client,
  );
  const wanted = useMemo(() => sides.filter(canMeasure), [sides, standings]);
  const [known, setKnown] = useState<ReadonlyMap<string, Measurement>>(new Map());
  /** The sweep whose answers count. A machine that was left has none, so its late answers are discarded. */
  const latest = useLatest();

  const measure = useCallback(
    async (side: Side) => {
      const {
        key,
        machine,
        scope: { call },
      } = side;
      const stale = latest.begin(key);
      function update(change: (last: Measurement) => Partial<Measurement>) {
        if (stale.aborted) return;
        setKnown((all) => {
          const last = all.get(key) ?? { side, ...UNMEASURED };
          return new Map(all).set(key, { ...last, ...change(last) });
        });
      }

      // An old measurement stays up meanwhile. An old failure has nothing to show.
      update(({ reply }) => ({ sweeping: true, reply: reply?.ok ? reply : null }));
      const reply = await call("machine.sweep", { machine });
      update(() => ({ sweeping: false, reply, ...NO_CPU }));
      if (!reply.ok || stale.aborted) return;
      void readCpu(call, machine, reply).then((cpu) => update(() => cpu));
      void readRecentHistory(call, machine, reply.sweptAt).then((history) => update(() => ({ history })));
    },
    [latest],
  );

  useEffect(() => {
    const left = latest.keys().filter((key) => !wanted.some((side) => side.key === key));
    for (const key of left) latest.cancel(key);
    if (left.length > 0) setKnown((all) => new Map([...all].filter(([key]) => !left.includes(key))));
    for (const side of wanted) if (!latest.keys().includes(side.key)) void measure(side);
  }, [wanted, measure, latest]);

  /** Those that were cut off from their machine or their supervisor, and whether they came back during a sweep. */
  const cutOff = useRef(new Map<string, "away" | "back">());
  useEffect(() => {
    for (const side of wanted) {
      const [was, last] = [cutOff.current.get(side.key), known.get(side.key)];
      const isConnected = side.scope.supervisor.connection.getState().client !== null;
      if (!isConnected || isDown(linkOf(side) ?? { link: "up" })) cutOff.current.set(side.key, "away");
      else if (was && last?.sweeping !== false) cutOff.current.set(side.key, "back");
      else if (was) {
        cutOff.current.delete(side.key);
        // That sweep may be what brought the link up.
        if (was === "away" || !last?.reply?.ok) void measure(side);
      }
    }
  }, [wanted, links, clients, known, measure]);

  return {
    measurements: useMemo(
      () => sides.map((side) => shownOf(side, known.get(side.key))),
      [sides, known, links, standings, names],
    ),
    refresh: async (side: Side) => void (latest.keys().includes(side.key) && (await measure(side))),
  };
}
