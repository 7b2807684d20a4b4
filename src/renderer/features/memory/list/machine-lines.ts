import { plural } from "../../../../protocol/format.ts";
import type { JoinedSweep } from "../joined-sweep.ts";
import { WITHHELD } from "../usage.ts";
import type { Measurement } from "../use-measurements.ts";
import { type Line, weighSessions } from "./line.ts";
import { linesOf } from "./lines.ts";
import type { View } from "./view.ts";

/** A line with the machine that it is from. Its own key is unique only there. `source` is the side that told of it. */
export type PlacedLine = { key: string; line: Line; from: JoinedSweep; source: Measurement };

const MACHINE_KEY = "machine";

function noteOn({ reply, isWithheld }: Measurement): Line[] {
  const note = (text: string, warning = false): Line[] => [{ kind: "note", key: "state", text, warning }];
  if (isWithheld) return note(WITHHELD);
  if (!reply) return note("Measuring…");
  if (!reply.ok) return note(`Could not measure. ${reply.reason}`, true);
  return note(
    reply.sessions.length > 0 || reply.strays?.length || reply.outside?.length
      ? "Nothing matches."
      : "No sessions.",
  );
}

/** With a `title` it gets a heading, and always a line: one that failed must not look like one that is empty. */
export function placedLines(from: JoinedSweep, view: View, title: string | null): PlacedLine[] {
  const { key, reply, cpu, isWithheld } = from;
  const place = (lines: Line[]) =>
    lines.map((line) => {
      const source = "session" in line && line.session ? from.sourceOf(line.session) : from;
      return { key: `${key}/${line.key}`, line, from, source };
    });
  const lines = reply?.ok ? linesOf(reply, view, cpu) : [];
  if (title === null) return place(lines);

  const open = !view.toggled.has(MACHINE_KEY);
  const heading: Line = {
    kind: "machine",
    key: MACHINE_KEY,
    title,
    note: reply?.ok
      ? plural(reply.sessions.length, "session")
      : isWithheld
        ? "not available"
        : "not measured",
    open,
    weight: weighSessions(reply?.ok ? reply.sessions : [], cpu),
  };
  return place([heading, ...(open ? (lines.length > 0 ? lines : noteOn(from)) : [])]);
}
