import { plural } from "../../protocol/format.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { LOCAL } from "../../protocol/places.ts";
import { nameOf } from "../../protocol/profiles.ts";
import { findSession } from "../sessions/observer.ts";
import { openCopy } from "../store/database.ts";
import { Layout, type StoredNode } from "../store/layout.ts";
import { type Lock, tryLock } from "../store/lock.ts";
import type { OtherProfile } from "../store/other-profiles.ts";
import { changeRegister } from "../store/register.ts";
import { Routes } from "../store/routes.ts";
import type { Database } from "../store/sqlite.ts";
import type { Core } from "../supervisor/core.ts";
import { pollUntil } from "../support/poll.ts";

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

function find(core: Core, key: string): OtherProfile {
  const other = core.otherProfiles.read().find((each) => each.key === key);
  if (!other) throw new Error("That profile is no longer there to be taken over.");
  return other;
}

/** Whatever was not put to sleep on the other machine may still run there, where nothing here can see it. */
function markLeftRunning(core: Core, theirs: Layout, host: string): void {
  const { listings } = core.machines.local.observer;
  const sleepOf = ({ session, sleep }: StoredNode): StoredNode["sleep"] =>
    listings && findSession(listings, session)
      ? null
      : (sleep ?? {
          by: "a takeover",
          reason: `If it still runs on ${host}, waking it here starts a second copy.`,
          at: core.clock.now(),
          bytes: null,
          leftOn: host,
        });
  const local = theirs.nodes().filter(({ session }) => session.machine === LOCAL);
  theirs.saveNodes(...local.map((node) => ({ ...node, sleep: sleepOf(node) })));
}

/** Returns the nodes as this profile now holds them. */
function bringOver(core: Core, copy: Database, host: string): StoredNode[] {
  const theirs = new Layout(copy);
  const ids = new Set([...core.layout.nodes(), ...theirs.nodes()].map(({ id }) => id));
  if (ids.size > LIMITS.nodes)
    throw new Error(`Nothing was taken over: a profile holds at most ${LIMITS.nodes} nodes.`);
  markLeftRunning(core, theirs, host);
  core.machines.learn(new Routes(copy).all());
  core.layout.merge(copy);
  core.ended.changed.announce();
  return theirs.nodes().map(({ id }) => core.layout.node(id));
}

/**
 * Adds another machine's projects and nodes to this profile, and retires that one, so that only one machine
 * can wake them. Its files are only read. Cut short between the two steps, it can simply be done again.
 */
export async function takeOver(core: Core, key: string): Promise<string> {
  await core.machines.local.observer.list();
  const lock = await lockOf(find(core, key));
  try {
    // A third machine may have been quicker.
    const other = find(core, key);
    const copy = openCopy(other.database);
    let nodes: StoredNode[];
    try {
      nodes = bringOver(core, copy.database, nameOf(other));
    } finally {
      copy.dispose();
    }
    changeRegister(core.profile.home, ({ owners, taken }) => ({
      owners: owners.filter((owner) => owner.key !== key),
      taken: [...taken, { key, from: other.host, into: core.profile.key }],
    }));
    core.otherProfiles.read();

    const running = nodes.filter(({ sleep }) => sleep?.leftOn).length;
    const warning = ` ${plural(running, "session")} may still be running there, and a wake here would start a second copy.`;
    return `Took over ${plural(nodes.length, "node")} from ${nameOf(other)}.${running > 0 ? warning : ""}`;
  } finally {
    lock.release();
  }
}
