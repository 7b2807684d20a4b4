import { LinkMark } from "./LinkMark.tsx";
import { isDown, useMachine, useMachineName } from "./machines.ts";
import { LINKS } from "./wording.ts";

/** The line of a session's row that names its SSH machine. */
export function RowMachine({ machine }: { machine: string }) {
  const status = useMachine(machine);
  const name = useMachineName(machine);
  return (
    <span className="status-details on-machine">
      <LinkMark machine={machine} iconOnly />
      <span className="truncate" aria-hidden>
        {status && isDown(status) ? `${LINKS[status.link].text} · ${name}` : name}
      </span>
    </span>
  );
}
