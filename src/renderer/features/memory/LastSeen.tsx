import { useShallow } from "zustand/react/shallow";
import { RowMachine } from "../../parts/machine.tsx";
import { StatusMark } from "../../parts/marks.tsx";
import { useStatuses } from "../../supervisor/context.ts";
import { isRemote } from "../../supervisor/machines.ts";
import { titleOf } from "../../supervisor/status.ts";

/** The sessions of those machines that are out of reach. They have no figures, and nothing can be done to them. */
export function LastSeen({ machines }: { machines: string[] }) {
  const statuses = useStatuses(
    useShallow(({ all }) =>
      all.filter(({ ref, unreachable, asleep }) => unreachable && !asleep && machines.includes(ref.machine)),
    ),
  );
  if (statuses.length === 0) return null;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, also by keyboard
    <section className="last-seen" aria-label="Last seen" tabIndex={0} data-unreachable="true">
      <h3 className="list-heading">
        Last seen <span className="figure">{statuses.length}</span>
      </h3>
      <ul>
        {statuses.map((status) => (
          <li key={status.id} className="row">
            <StatusMark status={status} />
            <span className="last-seen-title truncate">{titleOf(status)}</span>
            <span className="caption truncate">{status.project}</span>
            {machines.length > 1 && isRemote(status.ref.machine) && (
              <RowMachine machine={status.ref.machine} />
            )}
          </li>
        ))}
      </ul>
    </section>
  );
}
