import type { Layout, StoredNode } from "../store/layout.ts";
import type { Profile } from "../store/profile.ts";
import { FIRST } from "../store/profile-files.ts";

const UNKNOWN_MACHINE = {
  by: "an upgrade",
  reason:
    "Version 0.1.0 did not record where it ran. If another machine with this home still runs it, waking it here starts a second copy.",
  bytes: null,
  leftOn: "an unknown machine",
};

/** The marks go again once the profile has returned to the machine that runs those sessions. */
export function markDoubtedRuns(layout: Layout, profile: Profile, now: number): void {
  // A profile that took the first one over keeps the marks that came with it.
  if (profile.key !== FIRST) return;
  const changed = layout.nodes().flatMap((node): StoredNode[] => {
    if (profile.doubtedRuns.includes(node.session.run))
      return node.sleep ? [] : [{ ...node, sleep: { ...UNKNOWN_MACHINE, at: now } }];
    return node.sleep?.by === UNKNOWN_MACHINE.by ? [{ ...node, sleep: null }] : [];
  });
  if (changed.length > 0) layout.saveNodes(...changed);
}

/** One click wakes a node, which is too little for a second copy. So the first try only warns. */
export function assertWarnedOfCopy(layout: Layout, nodeId: string): void {
  const node = layout.node(nodeId);
  if (!node.sleep?.leftOn || node.sleep.warned || !node.resumption?.conversation) return;
  layout.saveNodes({ ...node, sleep: { ...node.sleep, warned: true } });
  throw new Error(
    `Its conversation was left open on ${node.sleep.leftOn}. If it still runs there, a wake here starts a second copy. Make sure that it has ended, and then wake it again.`,
  );
}
