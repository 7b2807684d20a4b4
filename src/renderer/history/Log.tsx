import { MemoryFigure } from "../memory/MemoryFigure.tsx";
import { formatMoment } from "../ui/time.ts";
import { ACTIONS, type NumberedEvent } from "./events.ts";

export function Log({ events }: { events: NumberedEvent[] }) {
  if (events.length === 0) return <p className="muted">Nothing has slept, woken or ended yet.</p>;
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
              <td className="muted figure">{formatMoment(at)}</td>
              <td>
                <span className="log-action">
                  <Icon /> {word}
                </span>
              </td>
              <td className="log-session" title={name}>
                {title ?? name}
              </td>
              <td>{by}</td>
              <td className="log-reason muted">{reason}</td>
              <td>{(action === "sleep" || action === "end") && <MemoryFigure bytes={bytes} />}</td>
            </tr>
          );
        })}
      </tbody>
    </table>
  );
}
