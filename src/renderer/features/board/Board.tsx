import { Moon } from "lucide-react";
import type { ReactNode } from "react";
import type { Turn } from "../../../protocol/agents.ts";
import { TurnMark } from "../../parts/marks.tsx";
import { StatusRow } from "../../parts/StatusRow.tsx";
import { useStatuses } from "../../supervisor/context.ts";
import type { Status } from "../../supervisor/status.ts";
import "./board.css";

const PLACES = { node: "", orphan: "orphan", "other-app": "other app", unknown: "claim unknown" };

export function Board() {
  const all = useStatuses((statuses) => statuses.all);
  const loaded = useStatuses((statuses) => statuses.loaded);
  const withTurn = (turn: Turn) =>
    all.filter((status) => !status.asleep && status.agent && (status.turn ?? "unknown") === turn);
  const column = (title: string, turn: Turn) => (
    <Cards title={title} mark={<TurnMark turn={turn} />} statuses={withTurn(turn)} />
  );

  return (
    <section className="board" aria-label="Board">
      {loaded ? (
        <>
          <div className="board-column">{column("Needs you", "needs-you")}</div>
          <div className="board-column">{column("Working", "working")}</div>
          <div className="board-column">
            {column("Idle", "idle")}
            {withTurn("unknown").length > 0 && column("Turn unknown", "unknown")}
          </div>
          <div className="board-column">
            <Cards
              title="Asleep"
              mark={
                <span className="mark">
                  <Moon />
                </span>
              }
              statuses={all.filter((status) => status.asleep)}
            />
          </div>
        </>
      ) : (
        <p className="list-remark">Reading sessions…</p>
      )}
    </section>
  );
}

function Cards({ title, mark, statuses }: { title: string; mark: ReactNode; statuses: Status[] }) {
  return (
    <section aria-label={title}>
      <h2 className="list-heading">
        {mark} {title} <span className="figure">{statuses.length}</span>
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
