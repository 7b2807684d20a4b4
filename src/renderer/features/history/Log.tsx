import {
  Ban,
  Check,
  Hand,
  LogOut,
  type LucideIcon,
  MailX,
  Moon,
  Pause,
  Play,
  Sun,
  TriangleAlert,
  Undo2,
  Unplug,
  X,
} from "lucide-react";
import type { LogEvent } from "../../../protocol/verdicts.ts";
import { MemoryFigure } from "../../parts/figures.tsx";
import { formatMoment } from "../../ui/time.ts";

export const ACTIONS: Record<LogEvent["action"], { icon: LucideIcon; word: string }> = {
  sleep: { icon: Moon, word: "Slept" },
  wake: { icon: Sun, word: "Woke" },
  end: { icon: X, word: "Ended" },
  pause: { icon: Pause, word: "Paused" },
  continue: { icon: Play, word: "Continued" },
  lost: { icon: Unplug, word: "Lost" },
  exit: { icon: LogOut, word: "Exited" },
  "out-of-memory": { icon: TriangleAlert, word: "Out of memory" },
  keep: { icon: Sun, word: "Left awake" },
  warning: { icon: TriangleAlert, word: "Warned" },
  restore: { icon: Undo2, word: "Restored" },
  crash: { icon: TriangleAlert, word: "Crashed" },
  undelivered: { icon: MailX, word: "Not delivered" },
  allow: { icon: Check, word: "Allowed" },
  deny: { icon: Ban, word: "Denied" },
  working: { icon: Play, word: "Began a turn" },
  "needs-you": { icon: Hand, word: "Asked" },
  finished: { icon: Check, word: "Finished" },
};

/** Two events can be alike in every field, so each is told apart by its place in the log. */
export type NumberedEvent = LogEvent & { number: number };

export function Log({ events }: { events: NumberedEvent[] }) {
  if (events.length === 0) return <p className="muted">Nothing has slept, woken or ended in this period.</p>;
  return (
    <table className="log" aria-label="Log">
      <thead>
        <tr>
          {["When", "What", "Session", "Who", "Why", "Gave back"].map((heading) => (
            <th key={heading}>{heading}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {events.toReversed().map(({ number, at, action, name, title, by, reason, bytes }) => {
          const { icon: Icon, word } = ACTIONS[action];
          return (
            <tr key={number}>
              <td className="log-when muted figure">{formatMoment(at)}</td>
              <td>
                <span className="log-action row">
                  <Icon className="muted" /> {word}
                </span>
              </td>
              <td className="log-session" title={name}>
                {title ?? name}
              </td>
              <td className="log-actor">{by}</td>
              <td className="log-reason muted">{reason}</td>
              <td>{(action === "sleep" || action === "end") && <MemoryFigure bytes={bytes} />}</td>
            </tr>
          );
        })}
      </tbody>
    </table>
  );
}
