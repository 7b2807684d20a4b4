import { CircleAlert, CircleCheck, TriangleAlert, X } from "lucide-react";
import type { ReactNode } from "react";
import { IconButton } from "./IconButton.tsx";
import "./message.css";

export type Tone = "success" | "warning" | "failure";
export type Report = { tone: Tone; title: string; details?: string[] };

const ICONS = { success: CircleCheck, warning: TriangleAlert, failure: CircleAlert };

type Props = Report & { onDismiss?: () => void; children?: ReactNode };

export function Message({ tone, title, details = [], onDismiss, children }: Props) {
  const Icon = ICONS[tone];
  return (
    <div className={`message ${tone}`} role={tone === "failure" ? "alert" : "status"}>
      <Icon className="message-icon" />
      <div className="message-body">
        <p className={details.length > 0 ? "message-title" : undefined}>{title}</p>
        {[...new Set(details)].map((detail) => (
          <p key={detail}>{detail}</p>
        ))}
      </div>
      {children}
      {onDismiss && <IconButton icon={X} label="Dismiss" className="message-dismiss" onClick={onDismiss} />}
    </div>
  );
}
