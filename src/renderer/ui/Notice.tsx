import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import type { Tone } from "./Message.tsx";
import "./notice.css";

type Props = {
  icon: LucideIcon;
  title: string;
  text?: string | null;
  tone?: Tone;
  size?: "large";
  role?: "alert" | "status";
  busy?: boolean;
  children?: ReactNode;
};

/** Fills a place whose usual content is missing: what is the matter, and what to do next. */
export function Notice({ icon: Icon, title, text, tone, size, role, busy, children }: Props) {
  return (
    <div className={`notice ${size ?? ""}`} role={role}>
      <span className={`notice-icon ${tone ?? ""}`}>
        <Icon className={busy ? "spinning" : undefined} />
      </span>
      <p className="notice-title">{title}</p>
      {text && <p className="notice-text">{text}</p>}
      {children && <div className="notice-actions">{children}</div>}
    </div>
  );
}
