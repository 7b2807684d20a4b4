import type { Session } from "../../protocol/sessions.ts";
import { MemoryFigure } from "../memory/MemoryFigure.tsx";
import "./ending.css";

type Line = { key: string; text: string; note: string; memoryBytes: number | null };

const sessionLines = (sessions: Session[]): Line[] =>
  sessions.map(({ socket, name, title, busy, memoryBytes }) => ({
    key: `${socket}/${name}`,
    text: title ?? name,
    note: busy ? "" : "idle shell",
    memoryBytes,
  }));

const processLines = (sessions: Session[]): Line[] =>
  sessions
    .flatMap((session) => session.processes ?? [])
    .map(({ pid, command, memoryBytes }) => ({
      key: `${pid}`,
      text: command,
      note: `pid ${pid}`,
      memoryBytes,
    }));

/** What would end, largest first. */
export function EndingList({ sessions, by }: { sessions: Session[]; by: "session" | "process" }) {
  const lines = by === "session" ? sessionLines(sessions) : processLines(sessions);
  if (lines.length === 0) return null;
  lines.sort((one, other) => (other.memoryBytes ?? -1) - (one.memoryBytes ?? -1));
  return (
    <ul className="ending-list" data-by={by} aria-label="What would end">
      {lines.map(({ key, text, note, memoryBytes }) => (
        <li key={key}>
          <span className="ending-text truncate" title={text}>
            {text}
          </span>
          <span className="muted figure">{note}</span>
          <MemoryFigure bytes={memoryBytes} />
        </li>
      ))}
    </ul>
  );
}
