import { identityKey } from "../../protocol/identity.ts";
import type { Process, Session } from "../../protocol/sessions.ts";
import { indentOf } from "../processes/indent.ts";
import { asTree } from "../processes/tree.ts";
import { ProcessFacts } from "./EndingList.tsx";

type Props = {
  sessions: Session[];
  unticked: Process[];
  /** The unticked, and all below them. */
  spared: Set<Process>;
  onChange(unticked: Process[]): void;
};

export function LeftTreeList({ sessions, unticked, spared, onChange }: Props) {
  const branches = sessions.flatMap((session) =>
    asTree((session.processes ?? []).filter((member) => member.leftTree)).map((at) => ({ ...at, session })),
  );
  if (branches.length === 0) return null;

  const tick = (process: Process, ticked: boolean) =>
    onChange(ticked ? unticked.filter((other) => other !== process) : [...unticked, process]);

  return (
    <section className="left-tree">
      <p>
        <strong>These left the tree, and end too.</strong>{" "}
        <span className="muted">Untick one to keep it running, with all below it.</span>
      </p>
      <ul className="ending-list" aria-label="Members that left the tree">
        {branches.map(({ process, parent, depth, session }) => (
          <li key={identityKey(process)}>
            <label className="ending-line" style={{ paddingLeft: indentOf(depth) }}>
              <input
                type="checkbox"
                checked={!spared.has(process)}
                disabled={parent !== null && spared.has(parent)}
                onChange={(event) => tick(process, event.target.checked)}
              />
              {sessions.length > 1 && (
                <span className="ending-note muted truncate">{session.title ?? session.name}</span>
              )}
              <ProcessFacts process={process} />
            </label>
          </li>
        ))}
      </ul>
    </section>
  );
}
