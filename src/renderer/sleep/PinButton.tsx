import { Pin } from "lucide-react";
import type { CanvasNode } from "../../protocol/workspace.ts";
import { callOrReport } from "../connection/connection.ts";
import { IconButton } from "../ui/IconButton.tsx";
import "./sleep.css";

export function PinButton({ node, onChanged }: { node: CanvasNode; onChanged?(): void }) {
  const { id: nodeId, title, pinned } = node;
  async function toggle() {
    const reply = await callOrReport("Could not change the pin", "node.pin", { nodeId, pinned: !pinned });
    if (reply.ok) onChanged?.();
  }
  return (
    <IconButton
      icon={Pin}
      className="nodrag pin"
      data-pinned={pinned}
      label={pinned ? `Unpin ${title}` : `Pin ${title} to keep it awake`}
      onClick={toggle}
    />
  );
}
