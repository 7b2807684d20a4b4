import type { SessionRef } from "../../protocol/names.ts";
import { LOCAL } from "../../protocol/places.ts";
import type { Owner, SessionStatus } from "../../protocol/status.ts";
import { isReachable } from "../machine/machine.ts";
import { isRunning, listedSessions, unlisted } from "../machine/snapshot.ts";
import { resolveOwner } from "../policy/owners.ts";
import type { Core } from "../supervisor/core.ts";
import { statusesOn } from "./status.ts";

type Known = Pick<SessionStatus, "ref" | "claim" | "nodeId">;

/** The cause and the remedy, or null if it can be typed into. It reads nothing afresh. */
function whyUnwritable(core: Core, { ref, claim, nodeId }: Known): string | null {
  const { machine, observer } = core.machines.get(ref.machine);
  if (!isReachable(machine)) return `The link to ${machine.label} is down. Connect to it, and try again.`;
  if (claim === "other-app")
    return `${ref.name} belongs to another app or profile. Use that one, or "moorage attach".`;
  if (claim === "unknown") return `${ref.name} may belong to another app. Use "moorage attach".`;
  if (!nodeId) {
    const session = listedSessions(observer.listings ?? unlisted("")).find(({ life }) => life === ref.life);
    return isRunning(session) ? null : `${ref.name} has exited. End it, or start another.`;
  }
  const { state, note } = core.states.of(core.layout.node(nodeId));
  const wake = `Run "moorage wake ${ref.name}" first.`;
  return {
    live: null,
    asleep: `${ref.name} is asleep. ${wake}`,
    exited: `${ref.name} has exited. ${wake}`,
    starting: `${ref.name} is starting. Try again in a moment.`,
    ending: `${ref.name} is ending. Wait for that, and wake it if it sleeps.`,
    unreachable: `${ref.name} cannot be reached. ${note} See "moorage doctor".`,
  }[state];
}

function claimOn(core: Core, { ref, nodeId }: Known) {
  const project = nodeId ? core.layout.project(core.layout.node(nodeId).projectId) : null;
  return resolveOwner(
    { life: ref.life, isLocal: ref.machine === LOCAL, project },
    core.claimants.all(),
    core.clock.now(),
  );
}

export function ownerOf(core: Core, session: Known): Owner | null {
  const claim = claimOn(core, session);
  if (!claim) return null;
  const { kind, pid } = claim.claimant;
  return { kind, pid, basis: claim.basis, canWrite: whyUnwritable(core, session) === null };
}

/** Throws the cause and the remedy unless someone owns the session and it can be typed into. */
export async function requireWriter(core: Core, ref: SessionRef, remedyForNobody: string) {
  await core.claims.refresh(ref.machine);
  const status = statusesOn(core, core.machines.get(ref.machine)).find((each) => each.ref.life === ref.life);
  if (!status) throw new Error(`There is no such session: ${ref.name}.`);
  const obstacle = whyUnwritable(core, status);
  if (obstacle) throw new Error(obstacle);
  const claim = claimOn(core, status);
  if (!claim) throw new Error(`No window or daemon owns ${ref.name}, so it is read-only. ${remedyForNobody}`);
  return { ...claim, status };
}
