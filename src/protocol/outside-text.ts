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
  "Each is ended as if you had quit it, so its shell goes on with whatever was to follow. It becomes a sleeping node with its conversation, its flags and its variables.";

/** What must be said before any of these is brought in. */
export function cautionsAmong(agents: Pick<Outsider, "isScreenSeen" | "hasShell">[]): string[] {
  const about = ({ length }: unknown[], text: string) => {
    const whom = length === agents.length ? "" : `For ${length} of them: `;
    return length > 0 ? [whom + text] : [];
  };
  return [
    ...about(
      agents.filter(({ isScreenSeen }) => !isScreenSeen),
      "The screen cannot be read, so an unsent draft cannot be seen, and would be lost. So may a permission mode that was changed with a key.",
    ),
    ...about(
      agents.filter(({ hasShell }) => !hasShell),
      "No shell waits behind the agent, so its terminal or its tmux pane may close with it.",
    ),
  ];
}
