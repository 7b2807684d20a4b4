import { Mark } from "../../parts/marks.tsx";
import { StatusRow } from "../../parts/StatusRow.tsx";
import { useStatuses } from "../../supervisor/context.ts";
import type { Status } from "../../supervisor/status.ts";
import "./board.css";

const PLACES = { node: "", orphan: "orphan", "other-app": "other app", unknown: "claim unknown" };

const COLUMNS = [["needs-you"], ["working"], ["idle", "unknown"], ["asleep"]] as const;
const TITLES = {
  "needs-you": "Needs you",
  working: "Working",
  idle: "Idle",
  unknown: "Turn unknown",
  asleep: "Asleep",
};

/** A shell that is awake is not on the board. */
const stateOf = ({ asleep, agent, turn }: Status) => (asleep ? "asleep" : agent && (turn ?? "unknown"));

export function Board() {
  const loaded = useStatuses((statuses) => statuses.loaded);
  return (
    <section className="board" aria-label="Board">
      {!loaded && <p className="list-remark">Reading sessions…</p>}
      {loaded &&
        COLUMNS.map((states) => (
          <div key={states[0]} className="board-column">
            {states.map((state) => (
              <Cards key={state} state={state} />
            ))}
          </div>
        ))}
    </section>
  );
}

function Cards({ state }: { state: keyof typeof TITLES }) {
  const statuses = useStatuses(({ all }) => all).filter((status) => stateOf(status) === state);
  const title = TITLES[state];
  if (state === "unknown" && statuses.length === 0) return null;
  return (
    <section aria-label={title}>
      <h2 className="list-heading">
        <Mark state={state} /> {title} <span className="figure">{statuses.length}</span>
      </h2>
      {statuses.length === 0 && <p className="board-none">None</p>}
      <ul>
        {statuses.map((status) => (
          <StatusRow key={status.id} status={status} place={status.project ?? PLACES[status.claim]} />
        ))}
      </ul>
    </section>
  );
}
