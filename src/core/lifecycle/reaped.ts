import { formatBytes, plural, sumOrNull } from "../../protocol/format.ts";
import type { SessionRef } from "../../protocol/names.ts";
import type { Notice } from "../../protocol/notices.ts";
import type { Layout } from "../store/layout.ts";

/** Stored, so that a window opened after a night under the daemon is told too. */
const UNTOLD = "reaped-untold";

const untold = (layout: Layout): string[] => JSON.parse(layout.meta(UNTOLD) ?? "[]");

const untoldNodes = (layout: Layout) => {
  const ids = new Set(untold(layout));
  return layout.nodes().filter(({ id, sleep }) => ids.has(id) && sleep?.by === "the reaper");
};

/** By name, since an orphan got a new run when it was adopted. */
export function noteReaped(layout: Layout, { machine, socket, name }: SessionRef): void {
  const nodes = layout
    .nodes()
    .filter(
      ({ session }) => session.machine === machine && session.socket === socket && session.name === name,
    );
  layout.setMeta(UNTOLD, JSON.stringify([...untoldNodes(layout), ...nodes].map(({ id }) => id)));
}

export const forgetReaped = (layout: Layout): void => layout.setMeta(UNTOLD, "[]");

export function reapedNotice(layout: Layout): Notice | null {
  const nodes = untoldNodes(layout);
  if (nodes.length === 0) return null;
  const bytes = sumOrNull(nodes.map(({ sleep }) => sleep?.bytes ?? null));
  return {
    id: "reaped",
    title: `The reaper put ${plural(nodes.length, "session")} to sleep`,
    text: `${bytes === null ? "" : `That gave back ${formatBytes(bytes)}. `}Each wakes where it left off.`,
    wake: nodes.map(({ id, title }) => ({ nodeId: id, title })),
  };
}
