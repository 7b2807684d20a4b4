import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import type { Tone } from "./Message.tsx";
import "./placeholder.css";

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
export function Placeholder({ icon: Icon, title, text, tone, size, role, busy, children }: Props) {
  return (
    <div className={`placeholder column ${size ?? ""}`} role={role}>
      <span className={`placeholder-icon ${tone ?? ""}`}>
        <Icon className={busy ? "spinning" : undefined} />
      </span>
      <p className="placeholder-title">{title}</p>
      {text && <p className="placeholder-text">{text}</p>}
      {children && <div className="placeholder-actions row">{children}</div>}
    </div>
  );
}

export const Waiting = (props: Omit<Props, "icon">) => (
  <Placeholder role="status" icon={LoaderCircle} busy {...props} />
);
