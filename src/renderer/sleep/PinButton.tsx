import { Pin } from "lucide-react";
import type { CanvasNode } from "../../protocol/workspace.ts";
import { IconButton } from "../ui/IconButton.tsx";
import { togglePin } from "./requests.ts";
import "./sleep.css";

export function PinButton({ node, onChanged }: { node: CanvasNode; onChanged?(): void }) {
  const { title, pinned } = node;
  async function toggle() {
    const reply = await togglePin(node);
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
