import { nameOf, plural } from "../../protocol/format.ts";
import { LIMITS } from "../../protocol/limits.ts";
import type { Fleet } from "../sessions/handle.ts";
import type { StoredNode } from "../store/layout.ts";
import { type Lock, tryLock } from "../store/lock.ts";
import type { OtherProfile, OtherProfiles } from "../store/other-profiles.ts";
import type { Profile } from "../store/profile.ts";
import { changeRegister } from "../store/register.ts";
import { type Store, withCopyOf } from "../store/store.ts";
import { type Clock, pollUntil } from "../support/clock.ts";
import { findSession } from "../tmux/session.ts";

/** Long enough for a lone command there to finish. */
const LOCK_PATIENCE_MS = 3000;

async function lockOf(other: OtherProfile): Promise<Lock> {
  let lock = null as Lock | null;
  await pollUntil(() => {
    lock = tryLock(other.lock);
    return lock !== null;
  }, LOCK_PATIENCE_MS);
  if (lock) return lock;
  throw new Error(
    `Moorage is running on ${nameOf(other)}, so nothing was taken over. Quit it there, with its daemon, and try again.`,
  );
}

export type TakeOverParts = Pick<Store, "layout" | "otherProfiles" | "backups"> & {
  profile: Profile;
  machines: Fleet;
  clock: Clock;
};

function find(profiles: OtherProfiles, key: string): OtherProfile {
  const other = profiles.read().find((each) => each.key === key);
  if (!other) throw new Error("That profile is no longer there to be taken over.");
  return other;
}

/** Returns the nodes as this profile now holds them. */
function bringOver({ layout, backups, machines, clock }: TakeOverParts, other: OtherProfile): StoredNode[] {
  const host = nameOf(other);
  const reason = `If it still runs on ${host}, waking it here starts a second copy.`;
  const left = { by: "a takeover", reason, at: clock.now(), bytes: null, leftOn: host };
  return withCopyOf(other, ({ layout: theirs, routes }) => {
    if (new Set([...layout.nodes(), ...theirs.nodes()].map(({ id }) => id)).size > LIMITS.nodes)
      throw new Error(`Nothing was taken over: a profile holds at most ${LIMITS.nodes} nodes.`);
    // Whatever was not put to sleep on the other machine may still run there, where nothing here can see it.
    const { machine, observer } = machines.local;
    const sleepOf = ({ session, sleep }: StoredNode) =>
      observer.listings && findSession(observer.listings, session) ? null : (sleep ?? left);
    theirs.saveNodes(...theirs.nodesOn(machine.id).map((node) => ({ ...node, sleep: sleepOf(node) })));
    machines.learn(routes.all());
    layout.merge(theirs);
    backups.secure();
    return theirs.nodes().map(({ id }) => layout.node(id));
  });
}

/**
 * Adds another machine's projects and nodes to this profile, and retires that one, so that only one machine
 * can wake them. Its files are only read. Cut short between the two steps, it can simply be done again.
 */
export async function takeOver(parts: TakeOverParts, key: string): Promise<string> {
  const { machines, otherProfiles, profile } = parts;
  await machines.local.observer.list();
  const lock = await lockOf(find(otherProfiles, key));
  try {
    // A third machine may have been quicker.
    const other = find(otherProfiles, key);
    const nodes = bringOver(parts, other);
    changeRegister(profile.home, ({ owners, taken }) => ({
      owners: owners.filter((owner) => owner.key !== key),
      taken: [...taken, { key, from: other.host, into: profile.key }],
    }));
    otherProfiles.read();

    const running = nodes.filter(({ sleep }) => sleep?.leftOn).length;
    const warning = ` ${plural(running, "session")} may still be running there, and a wake here would start a second copy.`;
    return `Took over ${plural(nodes.length, "node")} from ${nameOf(other)}.${running > 0 ? warning : ""}`;
  } finally {
    lock.release();
  }
}
