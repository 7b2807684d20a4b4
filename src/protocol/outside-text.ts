import { formatBytes, plural, sumOrNull } from "./format.ts";
import type { Outsider } from "./outside.ts";

/** As in "3 agents and 1 daemon". */
export function countOutside(outside: Outsider[]): string {
  const counts = (["agent", "daemon", "job"] as const).flatMap((kind) => {
    const { length } = outside.filter((each) => each.kind === kind);
    return length > 0 ? plural(length, kind) : [];
  });
  return new Intl.ListFormat("en").format(counts);
}

/** As in "14 agents hold 5.2 GB outside Moorage; 11 are idle". A daemon and its jobs add only their memory. */
export function describeOutside(outside: Outsider[]): string {
  const agents = outside.filter(({ kind }) => kind === "agent");
  const { length: idle } = agents.filter(({ turn }) => turn === "idle");
  const bytes = sumOrNull(outside.map(({ memoryBytes }) => memoryBytes));
  const holding = bytes === null ? "memory" : formatBytes(bytes);
  if (agents.length === 0)
    return `${countOutside(outside)} of your agents ${outside.length === 1 ? "holds" : "hold"} ${holding} outside Moorage`;
  const [hold, are] = [agents.length === 1 ? "holds" : "hold", idle > 1 ? "are" : "is"];
  return `${plural(agents.length, "agent")} ${hold} ${holding} outside Moorage; ${idle || "none"} ${are} idle`;
}

export const nameOfOutsider = ({ kind, label, task }: Outsider): string =>
  kind === "daemon" ? `The shared daemon of ${label}` : (task ?? label);

export const IMPORT_TERMS =
  "Each is ended where it runs, and becomes a sleeping node with its conversation, its flags and its variables.";

/** What must be said before any of these is brought in. */
export function unseenAmong(agents: Pick<Outsider, "isScreenSeen">[]): string | null {
  const { length } = agents.filter(({ isScreenSeen }) => !isScreenSeen);
  if (length === 0) return null;
  const whose =
    agents.length === 1
      ? "its screen"
      : length === agents.length
        ? "their screens"
        : `the screens of ${length} of them`;
  return `Moorage cannot read ${whose}. An unsent draft cannot be seen there, and would be lost. So may a permission mode that was changed with a key.`;
}
