import { useMemo } from "react";
import { RowMachine } from "../../parts/machine.tsx";
import { StatusMark } from "../../parts/marks.tsx";
import { keyOfScope, ScopeProvider } from "../../window/context.tsx";
import { onceEach, sameSessionKey, useStatusesInEachScope } from "../../window/joined-sessions.ts";
import type { JoinedSweep } from "./joined-sweep.ts";

/** Without those that another side has measured, since the list has them. */
function lastSeenOn({ all, reply }: JoinedSweep) {
  const sides = all.flatMap(({ side, isWithheld }) => (isWithheld ? [] : side));
  const measured = new Set(
    reply?.ok && all.length > 1 ? reply.sessions.map(({ ref }) => sameSessionKey(ref)) : [],
  );
  const lists = onceEach(
    sides.map(({ scope }) => scope),
    sides.map(({ scope, machine }) =>
      scope.supervisor.statuses.getState().all.filter(({ ref }) => ref.machine === machine),
    ),
  );
  return sides.flatMap(({ scope }, index) =>
    (lists[index] ?? [])
      .filter(({ ref, unreachable, asleep }) => unreachable && !asleep && !measured.has(sameSessionKey(ref)))
      .map((status) => ({ scope, status })),
  );
}

/** The sessions of those machines that are out of reach. They have no figures, and nothing can be done to them. */
export function LastSeen({ sweeps }: { sweeps: JoinedSweep[] }) {
  const statuses = useStatusesInEachScope();
  const sessions = useMemo(() => sweeps.flatMap(lastSeenOn), [sweeps, statuses]);
  if (sessions.length === 0) return null;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, also by keyboard
    <section className="last-seen" aria-label="Last seen" tabIndex={0} data-unreachable="true">
      <h3 className="list-heading">
        Last seen <span className="figure">{sessions.length}</span>
      </h3>
      <ul>
        {sessions.map(({ scope, status }) => (
          <li key={`${keyOfScope(scope)} ${status.id}`} className="row">
            <StatusMark status={status} />
            <span className="last-seen-title truncate">
              {scope.supervisor.names.getState().short(status)}
            </span>
            <span className="caption truncate">{scope.supervisor.names.getState().projectOf(status)}</span>
            {sweeps.length > 1 && scope.supervisor.isElsewhere(status.ref.machine) && (
              <ScopeProvider scope={scope}>
                <RowMachine machine={status.ref.machine} />
              </ScopeProvider>
            )}
          </li>
        ))}
      </ul>
    </section>
  );
}
