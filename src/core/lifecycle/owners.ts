import type { SessionRef } from "../../protocol/names.ts";
import type { Owner, SessionStatus } from "../../protocol/status.ts";
import { isReachable } from "../machine/link.ts";
import { resolveOwner } from "../policy/owners.ts";
import type { Claimants } from "../sessions/claimants.ts";
import type { Claims } from "../sessions/claims.ts";
import type { MachineHandle } from "../sessions/handle.ts";
import type { NodeStates } from "../sessions/node-states.ts";
import type { Statuses } from "../sessions/statuses.ts";
import type { Layout } from "../store/layout.ts";
import type { Clock } from "../support/clock.ts";
import { isRunning } from "../tmux/session.ts";

type Parts = {
  layout: Layout;
  states: NodeStates;
  statuses: Statuses;
  claims: Claims;
  claimants: Claimants;
  clock: Clock;
};

/** Who is responsible for a session, and whether it can be typed into. */
export class Owners {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  of(handle: MachineHandle, status: SessionStatus): Owner | null {
    const claim = this.#claimOn(handle, status);
    if (!claim) return null;
    const { kind, pid } = claim.claimant;
    return { kind, pid, basis: claim.basis, canWrite: this.#whyUnwritable(handle, status) === null };
  }

  /** Throws the cause and the remedy unless the session can be typed into. */
  async requireWritable(handle: MachineHandle, ref: SessionRef): Promise<SessionStatus> {
    await this.#parts.claims.refresh(handle.machine);
    const status = this.#parts.statuses.on(handle).find((each) => each.ref.run === ref.run);
    if (!status) throw new Error(`There is no such session: ${ref.name}.`);
    const obstacle = this.#whyUnwritable(handle, status);
    if (obstacle) throw new Error(obstacle);
    return status;
  }

  /** The same, unless someone also owns it. */
  async requireWriter(handle: MachineHandle, ref: SessionRef, remedyForNobody: string) {
    const status = await this.requireWritable(handle, ref);
    const claim = this.#claimOn(handle, status);
    const called = this.#parts.layout.mention(ref);
    if (!claim) throw new Error(`No window or daemon owns ${called}, so it is read-only. ${remedyForNobody}`);
    return { ...claim, status };
  }

  #claimOn({ machine }: MachineHandle, { ref, projectId }: SessionStatus) {
    const { layout, claimants, clock } = this.#parts;
    const project = projectId ? layout.project(projectId) : null;
    const owned = { run: ref.run, isBesideDaemon: machine.can.seeSupervisor, project };
    return resolveOwner(owned, claimants.all(), clock.now());
  }

  /** The cause and the remedy, or null if it can be typed into. It reads nothing afresh. */
  #whyUnwritable({ machine, observer }: MachineHandle, { ref, claim, nodeId }: SessionStatus): string | null {
    if (!isReachable(machine)) return `The link to ${machine.label} is down. Connect to it, and try again.`;
    if (claim === "other-app")
      return `${ref.name} belongs to another app or profile. Use that one, or "moorage attach".`;
    if (claim === "unknown") return `${ref.name} may belong to another app. Use "moorage attach".`;
    if (!nodeId)
      return isRunning(observer.sessionOf(ref)) ? null : `${ref.name} has exited. End it, or start another.`;
    const { state, note } = this.#parts.states.of(this.#parts.layout.node(nodeId));
    const called = this.#parts.layout.mention(ref);
    const wake = `Run "moorage wake ${ref.name}" first.`;
    return {
      live: null,
      asleep: `${called} is asleep. ${wake}`,
      exited: `${called} has exited. ${wake}`,
      starting: `${called} is starting. Try again in a moment.`,
      ending: `${called} is ending. Wait for that, and wake it if it sleeps.`,
      unreachable: `${called} cannot be reached. ${note} See "moorage doctor".`,
    }[state];
  }
}
