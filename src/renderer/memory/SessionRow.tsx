import { X } from "lucide-react";
import { plural } from "../../protocol/format.ts";
import type { Claim, Session } from "../../protocol/sessions.ts";
import type { CanvasNode } from "../../protocol/workspace.ts";
import { IconButton } from "../ui/IconButton.tsx";
import { usePending } from "../ui/use-pending.ts";
import { useWorkspace } from "../workspace/workspace.ts";
import { MemoryFigure } from "./MemoryFigure.tsx";

export type RowActions = {
  travel(node: CanvasNode): void;
  end(session: Session): Promise<void>;
  adopt(session: Session): Promise<void>;
};

export const nameOf = (session: Session): string => session.title ?? session.name;

const CLAIMS: Record<Claim, { dot: string; chip?: { text: string; tone: string; hint: string } }> = {
  node: { dot: "" },
  orphan: { dot: "hollow", chip: { text: "no node", tone: "warning", hint: "Nothing claims this session." } },
  "other-app": {
    dot: "neutral",
    chip: { text: "other app", tone: "", hint: "Another app or profile claims this session." },
  },
  unknown: {
    dot: "neutral",
    chip: { text: "claim unknown", tone: "", hint: "Who claims this session could not be read." },
  },
};

function detailsOf({ project, socket, childCount, claim }: Session, projectClosed: boolean): string {
  const place = project !== null && projectClosed ? `${project} (closed)` : project;
  return [
    place,
    // Without a project, the socket is all that tells two sessions of one name apart.
    (claim !== "node" || socket !== "node-terminal") && socket,
    childCount === null && "processes not counted",
    childCount !== null && childCount > 0 && `+${plural(childCount, "child process", "child processes")}`,
  ]
    .filter(Boolean)
    .join(" · ");
}

type Props = { session: Session; largestBytes: number; actions: RowActions };

export function SessionRow({ session, largestBytes, actions }: Props) {
  const node = useWorkspace(({ nodes }) => nodes.find(({ id }) => id === session.nodeId));
  const projectClosed = useWorkspace(({ projects }) =>
    projects.some(({ id, open }) => id === node?.projectId && !open),
  );
  const [ending, runEnd] = usePending();
  const [adopting, runAdopt] = usePending();
  const name = nameOf(session);
  const { dot, chip } = CLAIMS[session.claim];

  return (
    <div className="session-row">
      <span className={`dot ${dot}`} />
      <div className="session-text">
        <div className="session-heading">
          {node ? (
            <button
              type="button"
              className="session-title truncate"
              title={session.name}
              onClick={() => actions.travel(node)}
            >
              {name}
            </button>
          ) : (
            <span className="session-title truncate" title={session.name}>
              {name}
            </span>
          )}
          {chip && (
            <span className={`chip ${chip.tone}`} title={chip.hint}>
              {chip.text}
            </span>
          )}
        </div>
        <p className="session-details truncate">{detailsOf(session, projectClosed)}</p>
      </div>
      {session.claim === "orphan" && (
        <button
          type="button"
          className="button small"
          aria-label={`Adopt ${name}`}
          aria-busy={adopting}
          onClick={() => runAdopt(() => actions.adopt(session))}
        >
          Adopt
        </button>
      )}
      <div className="session-memory">
        <MemoryFigure bytes={session.memoryBytes} />
        {session.memoryBytes !== null && (
          <span className="session-share">
            <span style={{ width: `${(100 * session.memoryBytes) / largestBytes}%` }} />
          </span>
        )}
      </div>
      <IconButton
        icon={X}
        className="destructive"
        label={`End ${name}`}
        busy={ending}
        onClick={() => runEnd(() => actions.end(session))}
      />
    </div>
  );
}
