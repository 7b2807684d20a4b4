import { groupBy } from "../../../../protocol/collections.ts";
import { plural } from "../../../../protocol/format.ts";
import { identityKey } from "../../../../protocol/identity.ts";
import type { Sweep } from "../../../../protocol/sessions.ts";
import { originsOf } from "../../../actions/end-wording.ts";
import { titleOf } from "../../../supervisor/status.ts";
import { describeTotalInline } from "../usage.ts";
import { type Line, type ProcessLine, weighProcesses, weighSessions } from "./line.ts";
import { type Cpu, matches, processTexts, sortBy, type View } from "./view.ts";

type Copy = Pick<ProcessLine, "process" | "session"> & { origin: string };

function describeCost(bytes: (number | null)[]): string {
  if (bytes.every((part) => part === null)) return `${plural(bytes.length, "copy", "copies")}, not measured`;

  return `${plural(bytes.length, "copy costs", "copies cost")} ${describeTotalInline(bytes)}`;
}

/** Members and strays alike, under the program that each is a copy of. */
export function programLines(
  { sessions, strays, services }: Pick<Sweep, "sessions" | "strays" | "services">,
  view: View,
  cpu: Cpu,
): Line[] {
  const origins = originsOf([...(strays ?? []), ...services]);
  const copies: Copy[] = [
    ...sessions.flatMap((session) =>
      (session.processes ?? []).map((process) => ({ process, session, origin: titleOf(session) })),
    ),
    ...[...(strays ?? []), ...services].map((process) => ({
      process,
      session: null,
      origin: `stray of ${origins.get(process.run)}`,
    })),
  ].filter(({ process, session, origin }) =>
    matches(view.filter, () => [
      origin,
      session?.name ?? null,
      session?.project ?? null,
      ...processTexts(process),
    ]),
  );
  const weigh = (own: Copy[]) => ({
    ...weighProcesses(
      own.map((copy) => copy.process),
      cpu,
    ),
    lastActiveAt: weighSessions([...new Set(own.flatMap((copy) => copy.session ?? []))], cpu).lastActiveAt,
  });

  const programs = [...groupBy(copies, (copy) => copy.process.program)];
  const lines = sortBy(programs, view.sort, ([, own]) => weigh(own)).flatMap(([title, own]): Line[] => {
    const key = `program/${title}`;
    const open = view.toggled.has(key);
    const weight = weigh(own);
    const shown = open ? sortBy(own, view.sort, (copy) => weigh([copy])) : [];
    return [
      { kind: "group", key, title, note: describeCost(weight.bytes), open, weight },
      ...shown.map((copy): Line => ({ kind: "process", key: identityKey(copy.process), depth: 0, ...copy })),
    ];
  });

  const unread = sessions.filter((session) => session.processes === null).length;
  if (unread === 0) return lines;
  const text = `The processes of ${plural(unread, "session")} could not be measured.`;
  return [{ kind: "note", key: "unread", text, warning: true }, ...lines];
}
