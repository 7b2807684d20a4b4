import { plural } from "../../protocol/format.ts";
import type { Closing } from "../../protocol/status.ts";
import { AgentTurn } from "../agents/AgentTurn.tsx";
import { Confirmation } from "../ending/Confirmation.tsx";
import type { Answer } from "../ending/question.ts";
import { idOf, titleOf } from "../sessions/status.ts";
import { useStatuses } from "../sessions/statuses.ts";
import { summarise, withAction } from "./wording.ts";
import "./closing.css";

const HEADINGS: [Closing["action"], string][] = [
  ["close", "Put to sleep now"],
  ["defer", "Put to sleep when their turn and jobs end"],
  ["keep", "Left alone"],
];

export function ClosingConfirmation({
  closings,
  answer,
}: {
  closings: Closing[];
  answer(given: Answer): void;
}) {
  const targets = closings.filter(({ action }) => action !== "keep");
  const action = `Close ${plural(targets.length, "session")}`;
  return (
    <Confirmation
      title={`${action}?`}
      summary={summarise(targets)}
      cautions={[]}
      action={action}
      harmless
      onConfirm={() => answer({ spare: [] })}
      onCancel={() => answer(null)}
    >
      {HEADINGS.map(([which, heading]) => {
        const own = withAction(closings, which);
        return (
          own.length > 0 && (
            <details key={which} className="closing-group" open={which !== "keep"}>
              <summary>
                {heading} <span className="muted figure">{own.length}</span>
              </summary>
              <ul className="ending-list" aria-label={heading}>
                {own.map((closing) => (
                  <ClosingLine key={idOf(closing.ref)} closing={closing} />
                ))}
              </ul>
            </details>
          )
        );
      })}
    </Confirmation>
  );
}

function ClosingLine({ closing }: { closing: Closing }) {
  const id = idOf(closing.ref);
  const status = useStatuses(({ all }) => all.find((one) => one.id === id));
  return (
    <li>
      <div className="ending-line">
        <span className="ending-text truncate">{titleOf(closing)}</span>
        {status && <AgentTurn agent={status.agent} turn={status.turn} />}
        <span className="ending-note muted truncate">{closing.machine}</span>
      </div>
      {closing.action !== "close" && <p className="closing-reason muted">{closing.reason}</p>}
    </li>
  );
}
