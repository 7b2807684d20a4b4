import { Command } from "cmdk";
import type { ReactNode } from "react";
import { plural } from "../../../protocol/format.ts";
import type { CanvasNode } from "../../../protocol/workspace.ts";
import { openFind } from "../../actions/nodes.ts";
import { joinFacts } from "../../parts/figures.tsx";
import { StatusMark } from "../../parts/marks.tsx";
import { useNames, useStatuses, useWorkspace } from "../../supervisor/context.ts";
import { useRead } from "../../supervisor/use-read.ts";
import { Message } from "../../ui/Message.tsx";
import { useScope } from "../../window/context.tsx";
import type { Scope } from "../../window/scope.ts";

function goToHit(scope: Scope, node: CanvasNode, text: string): void {
  scope.navigation.travelToNode(node);
  if (node.state === "live") openFind(scope, node, text);
}

/** `children` follow the hits in their list. */
type Props = { text: string; onChoose(action: () => unknown): void; children: ReactNode };

export function TextHits({ text, onChoose, children }: Props) {
  const scope = useScope();
  const { reply } = useRead("node.search", { text });
  const [{ nodes }, names] = [useWorkspace(), useNames()];
  const { all, byNode } = useStatuses();
  const withoutNode = all.filter(({ nodeId }) => nodeId === null).length;
  const hits = reply?.ok ? reply.hits : [];
  return (
    <>
      {reply?.ok === false ? (
        <Message tone="failure" title="Could not search" details={[reply.reason]} />
      ) : (
        <p className="list-remark" role="status">
          {reply ? `Found in ${plural(hits.length, "session")}.` : "Searching…"}
          {withoutNode > 0 && ` Not searched: ${plural(withoutNode, "session")} with no node.`}
        </p>
      )}
      {reply?.ok && reply.warnings.length > 0 && (
        <Message
          tone="warning"
          title={`${plural(reply.warnings.length, "session")} could not be searched`}
          more={{ summary: "Why", lines: reply.warnings }}
        />
      )}
      <Command.List label="Sessions that hold the text">
        {hits.map(({ nodeId, count, line }) => {
          const node = nodes.find(({ id }) => id === nodeId);
          if (!node) return null;
          const matches = plural(count, "match", "matches");
          const details = joinFacts(
            scope.supervisor.relay?.destination,
            names.projectOf(node),
            node.state !== "live" && node.state,
            matches,
          );
          return (
            <Command.Item
              key={nodeId}
              value={nodeId}
              className="menu-item palette-hit"
              onSelect={() => onChoose(() => goToHit(scope, node, text))}
            >
              <StatusMark status={byNode.get(nodeId)} />
              <span className="truncate">{names.short(node)}</span>
              <span className="palette-details caption truncate">{details}</span>
              <span className="palette-line command truncate">{line}</span>
            </Command.Item>
          );
        })}
        {reply && children}
      </Command.List>
    </>
  );
}
