import { useCallback, useEffect, useMemo, useRef, useState } from "react";
import { identityOf } from "../../protocol/identity.ts";
import type { ReplyOf } from "../../protocol/operations.ts";
import type { Points } from "../../protocol/reclaiming.ts";
import type { Sweep } from "../../protocol/sessions.ts";
import { call } from "../connection/connection.ts";
import { readRecentHistory } from "../history/recent-history.ts";
import type { Cpu } from "./list/view.ts";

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

async function readCpu(machine: string, sweep: Sweep): Promise<Pick<Measurement, "cpu" | "cpuFailure">> {
  const members = sweep.sessions.flatMap((session) => session.processes ?? []);
  const processes = [...members, ...(sweep.strays ?? [])].map(identityOf);
  if (processes.length === 0) return NO_CPU;
  const reply = await call("processes.cpu", { machine, processes });
  return reply.ok
    ? { ...NO_CPU, cpu: new Map(reply.usage.map(({ pid, percent }) => [pid, percent])) }
    : { ...NO_CPU, cpuFailure: reply.reason };
}

/** Sweeps each machine once as it joins `machines`, and then only when asked. None waits for another. */
export function useMeasurements(machines: string[]) {
  const [known, setKnown] = useState<ReadonlyMap<string, Measurement>>(new Map());
  /** The sweep whose answers count. A machine that was left has none, so its late answers are discarded. */
  const tickets = useRef(new Map<string, symbol>());

  const measure = useCallback(async (machine: string) => {
    const ticket = Symbol();
    tickets.current.set(machine, ticket);
    const isWanted = () => tickets.current.get(machine) === ticket;
    function update(change: (last: Measurement) => Partial<Measurement>) {
      if (!isWanted()) return;
      setKnown((all) => {
        const last = all.get(machine) ?? { machine, ...UNMEASURED };
        return new Map(all).set(machine, { ...last, ...change(last) });
      });
    }

    // An old measurement stays up meanwhile. An old failure has nothing to show.
    update(({ reply }) => ({ sweeping: true, reply: reply?.ok ? reply : null }));
    const reply = await call("machine.sweep", { machine });
    update(() => ({ sweeping: false, reply, ...NO_CPU }));
    if (!reply.ok || !isWanted()) return;
    void readCpu(machine, reply).then((cpu) => update(() => cpu));
    void readRecentHistory(machine, reply.sweptAt).then((history) => update(() => ({ history })));
  }, []);

  useEffect(() => {
    const left = [...tickets.current.keys()].filter((machine) => !machines.includes(machine));
    for (const machine of left) tickets.current.delete(machine);
    if (left.length > 0) setKnown((all) => new Map([...all].filter(([machine]) => !left.includes(machine))));
    for (const machine of machines) if (!tickets.current.has(machine)) void measure(machine);
  }, [machines, measure]);

  useEffect(() => () => tickets.current.clear(), []);

  return {
    measurements: useMemo(
      () => machines.map((machine): Measurement => known.get(machine) ?? { machine, ...UNMEASURED }),
      [machines, known],
    ),
    refresh: async (machine: string) => void (tickets.current.has(machine) && (await measure(machine))),
  };
}
