import { useCallback, useEffect, useMemo, useRef, useState } from "react";
import type { Client } from "../../../protocol/client.ts";
import { identityOf } from "../../../protocol/identity.ts";
import type { ReplyOf } from "../../../protocol/operations.ts";
import { failure } from "../../../protocol/reply.ts";
import type { Sweep } from "../../../protocol/sessions.ts";
import type { Points } from "../../../protocol/verdicts.ts";
import { useMachines, useSupervisor } from "../../supervisor/context.ts";
import { isDown } from "../../supervisor/machines.ts";
import { within } from "../../supervisor/points.ts";
import { useLatest } from "../../ui/use-latest.ts";
import type { Cpu } from "./list/view.ts";

const RECENT_MS = 3600_000;

/** Each session's last hour before a sweep, by name. Empty if it cannot be read. */
async function readRecentHistory(call: Client["call"], machine: string, sweptAt: number) {
  const since = sweptAt - RECENT_MS;
  const reply = await call("machine.history", { machine, since });
  return new Map(
    (reply.ok ? reply.sessions : []).map(({ name, points }) => [name, within(points, since, sweptAt)]),
  );
}

export type Measurement = {
  machine: string;
  /** Null until there is something to show. */
  reply: ReplyOf<"machine.sweep"> | null;
  sweeping: boolean;
  /** Never shown beside another sweep, whose pids may be reused. */
  cpu: Cpu;
  cpuFailure: string | null;
  history: ReadonlyMap<string, Points>;
};

const NO_CPU = { cpu: new Map(), cpuFailure: null };
const UNMEASURED = { reply: null, sweeping: true, history: new Map(), ...NO_CPU };

async function readCpu(call: Client["call"], machine: string, sweep: Sweep) {
  const members = sweep.sessions.flatMap((session) => session.processes ?? []);
  const processes = [...members, ...(sweep.strays ?? []), ...sweep.services].map(identityOf);
  if (processes.length === 0) return NO_CPU;
  const reply = await call("process.cpu", { machine, processes });
  return reply.ok
    ? { ...NO_CPU, cpu: new Map(reply.usage.map(({ pid, percent }) => [pid, percent])) }
    : { ...NO_CPU, cpuFailure: reply.reason };
}

/** Sweeps each machine once as it joins `machines`, and then when asked or when its link returns. None waits for another. */
export function useMeasurements(machines: string[]) {
  const { call } = useSupervisor();
  const [known, setKnown] = useState<ReadonlyMap<string, Measurement>>(new Map());
  /** The sweep whose answers count. A machine that was left has none, so its late answers are discarded. */
  const latest = useLatest();

  const measure = useCallback(
    async (machine: string) => {
      const stale = latest.begin(machine);
      function update(change: (last: Measurement) => Partial<Measurement>) {
        if (stale.aborted) return;
        setKnown((all) => {
          const last = all.get(machine) ?? { machine, ...UNMEASURED };
          return new Map(all).set(machine, { ...last, ...change(last) });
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
    [call, latest],
  );

  useEffect(() => {
    const left = latest.keys().filter((machine) => !machines.includes(machine));
    for (const machine of left) latest.cancel(machine);
    if (left.length > 0) setKnown((all) => new Map([...all].filter(([machine]) => !left.includes(machine))));
    for (const machine of machines) if (!latest.keys().includes(machine)) void measure(machine);
  }, [machines, measure, latest]);

  const links = useMachines();
  const wasDown = useRef<string[]>([]);
  useEffect(() => {
    const down = links.filter(isDown).map(({ id }) => id);
    for (const machine of wasDown.current)
      if (!down.includes(machine) && known.get(machine)?.sweeping === false) void measure(machine);
    wasDown.current = down;
  }, [links, known, measure]);

  return {
    measurements: useMemo(
      () =>
        machines.map((machine): Measurement => {
          const last = known.get(machine) ?? { machine, ...UNMEASURED };
          // Old figures would pass for new ones.
          const reason = last.reply?.ok && links.find(({ id }) => id === machine)?.reason;
          return reason ? { ...last, reply: failure(reason) } : last;
        }),
      [machines, known, links],
    ),
    refresh: async (machine: string) => void (latest.keys().includes(machine) && (await measure(machine))),
  };
}
