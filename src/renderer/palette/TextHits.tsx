import { Command } from "cmdk";
import { useCallback } from "react";
import { plural } from "../../protocol/format.ts";
import type { CanvasNode } from "../../protocol/workspace.ts";
import { call } from "../connection/connection.ts";
import { useRead } from "../connection/use-read.ts";
import { openFind } from "../find/finding.ts";
import { StatusMark } from "../sessions/StatusMark.tsx";
import { useStatuses } from "../sessions/statuses.ts";
import { Message } from "../ui/Message.tsx";
import { travelTo } from "../workspace/navigation.ts";
import { useWorkspace } from "../workspace/workspace.ts";

function goToHit({ id: nodeId, projectId, state }: CanvasNode, text: string): void {
  travelTo({ nodeId, projectId });
  if (state === "live") openFind(nodeId, text);
}

export function TextHits({ text, onChoose }: { text: string; onChoose(action: () => unknown): void }) {
  const { reply } = useRead(useCallback(() => call("nodes.search", { text }), [text]));
  const { nodes, projects } = useWorkspace();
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
          const project = projects.find(({ id }) => id === node.projectId)?.name;
          const details = [project, node.state !== "live" && node.state, plural(count, "match", "matches")];
          return (
            <Command.Item
              key={nodeId}
              value={nodeId}
              className="menu-item palette-hit"
              onSelect={() => onChoose(() => goToHit(node, text))}
            >
              <StatusMark status={byNode.get(nodeId)} />
              <span className="truncate">{node.title}</span>
              <span className="palette-details truncate">{details.filter(Boolean).join(" · ")}</span>
              <span className="palette-line command truncate">{line}</span>
            </Command.Item>
          );
        })}
      </Command.List>
    </>
  );
}
