import { Bell } from "lucide-react";
import type { SessionStatus } from "../../protocol/status.ts";
import "./attention.css";

export function UnreadMark({ unread }: Pick<SessionStatus, "unread">) {
  if (!unread) return null;
  const label = unread.kind === "finished" ? "Unread: finished" : "Unread: needs you";
  return (
    <span className="unread" role="img" aria-label={label} title={label}>
      <Bell />
    </span>
  );
}
