import { CircleAlert, CircleCheck, Info, TriangleAlert, X } from "lucide-react";
import type { ReactNode } from "react";
import type { Reply } from "../../protocol/reply.ts";
import { Button, IconButton } from "./Button.tsx";
import { Origin } from "./origin.tsx";
import "./message.css";

export type Tone = "quiet" | "success" | "warning" | "failure";
export type Report = {
  tone: Tone;
  title: string;
  details?: string[];
  /** Folded away until it is asked for. */
  more?: { summary: string; lines: string[] };
  /** What can be done about it, once. */
  action?: { label: string; run(): unknown };
  /** The other computer that it is about. */
  origin?: string | undefined;
};

export const reportOnFailure = (title: string, { reason }: { reason: string }): Report => ({
  tone: "failure",
  title,
  details: [reason],
});

const ICONS = { quiet: Info, success: CircleCheck, warning: TriangleAlert, failure: CircleAlert };

type Props = Report & { onDismiss?: () => void; children?: ReactNode };

export function Message({ tone, title, details = [], more, action, origin, onDismiss, children }: Props) {
  const Icon = ICONS[tone];
  return (
    <div className={`message ${tone}`} role={tone === "failure" ? "alert" : "status"}>
      <Icon className="message-icon" />
      <div className="message-body">
        {origin && <Origin name={origin} />}
        <p className={details.length > 0 ? "message-title" : undefined}>{title}</p>
        {[...new Set(details)].map((detail) => (
          <p key={detail}>{detail}</p>
        ))}
        {more && more.lines.length > 0 && (
          <details className="message-more caption">
            <summary>{more.summary}</summary>
            {more.lines.map((line) => (
              <p key={line} className="command truncate" title={line}>
                {line}
              </p>
            ))}
          </details>
        )}
      </div>
      {action && (
        <Button
          onClick={() => {
            action.run();
            onDismiss?.();
          }}
        >
          {action.label}
        </Button>
      )}
      {children}
      {onDismiss && <IconButton icon={X} label="Dismiss" className="message-dismiss" onClick={onDismiss} />}
    </div>
  );
}

type FailureProps = { title: string; reply: Reply | null; children?: ReactNode };

/** Draws nothing unless the reply is a failure. */
export const FailureMessage = ({ title, reply, children }: FailureProps) =>
  reply?.ok === false && <Message {...reportOnFailure(title, reply)}>{children}</Message>;

export const Warnings = ({ texts }: { texts: string[] }) =>
  texts.map((text) => <Message key={text} tone="warning" title={text} />);
