import { useEffect, useState } from "react";
import type { Sweep } from "../../protocol/sessions.ts";
import { call } from "../connection/connection.ts";
import { identityOf } from "../processes/tree.ts";
import type { Cpu } from "./list/view.ts";

type Reading = { cpu: Cpu; failure: string | null };

const UNKNOWN: Reading = { cpu: new Map(), failure: null };

/** Asks once for each sweep. A reading is never shown beside another sweep, whose pids may be reused. */
export function useCpu(machine: string, sweep: Sweep): Reading {
  const [latest, setLatest] = useState<{ sweep: Sweep; reading: Reading } | null>(null);

  useEffect(() => {
    const members = sweep.sessions.flatMap((session) => session.processes ?? []);
    const processes = [...members, ...(sweep.strays ?? [])].map(identityOf);
    if (processes.length === 0) return;
    let wanted = true;
    void call("processes.cpu", { machine, processes }).then((reply) => {
      const reading = reply.ok
        ? { cpu: new Map(reply.usage.map(({ pid, percent }) => [pid, percent])), failure: null }
        : { ...UNKNOWN, failure: reply.reason };
      if (wanted) setLatest({ sweep, reading });
    });
    return () => {
      wanted = false;
    };
  }, [machine, sweep]);

  return latest?.sweep === sweep ? latest.reading : UNKNOWN;
}
