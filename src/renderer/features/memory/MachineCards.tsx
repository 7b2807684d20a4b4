import { CircleAlert, Monitor } from "lucide-react";
import { plural } from "../../../protocol/format.ts";
import type { Sweep } from "../../../protocol/sessions.ts";
import { LinkMark } from "../../parts/machine.tsx";
import { useMachineName } from "../../supervisor/context.ts";
import { isRemote } from "../../supervisor/machines.ts";
import { ReadingAge } from "./ReadingAge.tsx";
import { describeTotal, usageOf } from "./usage.ts";
import type { Measurement } from "./use-measurements.ts";

/** Above the list, so that a machine that failed is not lost below another's two hundred rows. */
export function MachineCards({ measurements }: { measurements: Measurement[] }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: with many machines it scrolls, also by keyboard
    <ul className="machine-cards" aria-label="Machines" tabIndex={0}>
      {measurements.map((measurement) => (
        <MachineCard key={measurement.machine} {...measurement} />
      ))}
    </ul>
  );
}

function MachineCard({ machine, reply, sweeping }: Measurement) {
  const name = useMachineName(machine);
  return (
    <li className={`machine-card ${reply?.ok === false ? "failure" : ""}`} aria-label={name}>
      <p className="on-machine machine-card-name">
        {!isRemote(machine) && <Monitor />}
        <LinkMark machine={machine} iconOnly />
        {name}
      </p>
      {reply?.ok && <Totals sweep={reply} />}
      {reply?.ok === false && (
        <div role="alert">
          <p className="on-machine machine-card-failure">
            <CircleAlert /> Could not measure
          </p>
          <p>{reply.reason}</p>
        </div>
      )}
      {sweeping ? <p role="status">Measuring…</p> : reply?.ok && <ReadingAge readAt={reply.sweptAt} />}
    </li>
  );
}

function Totals({ sweep: { sessions, memory } }: { sweep: Sweep }) {
  return (
    <>
      {sessions.length === 0 ? (
        <strong>No sessions</strong>
      ) : (
        <p className="figure">
          <strong>{describeTotal(sessions.map((session) => session.memoryBytes))}</strong> in{" "}
          {plural(sessions.length, "session")}
        </p>
      )}
      <p className="figure">{memory ? `${usageOf(memory).text} in use` : "Memory not measured"}</p>
    </>
  );
}
