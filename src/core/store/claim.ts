import { identityOf } from "../../protocol/identity.ts";
import type { ProcessIdentity } from "../../protocol/names.ts";
import type { Identity } from "../machine/identity.ts";
import type { ThisMachine } from "../machine/this-machine.ts";
import { FIRST } from "./profile-files.ts";
import type { Owner, Register } from "./register.ts";
import type { Traces } from "./traces.ts";

/** The functions cost something, and a machine that is known by its name needs none of them. */
export type Evidence = {
  here: ThisMachine;
  now: number;
  /** How long the kernel has been up. */
  uptimeMs: number;
  isLocked(key: string): boolean;
  tracesOfFirst(): Traces;
  isHomeOnShare(): boolean;
  newKey(): string;
};

/** A time further ahead than this comes from a clock that was wrong, and proves nothing. */
const CLOCK_SLACK_MS = 5 * 60_000;
const MOST_SPELLS = 10;

const wasUpAt = (at: number, { here, now }: Evidence) => at > here.upSince && at < now + CLOCK_SLACK_MS;

/** Another machine with the owner's id, as opposed to the owner after a restart under a new name. */
function isClone({ key, machine, at }: Owner, evidence: Evidence): boolean {
  const { isAnonymous, hardware } = evidence.here.identity;
  const hasOtherHardware =
    hardware.length > 0 &&
    machine.hardware.length > 0 &&
    !hardware.some((address) => machine.hardware.includes(address));
  return (
    (isAnonymous && machine.isAnonymous) ||
    hasOtherHardware ||
    wasUpAt(at, evidence) ||
    evidence.isLocked(key)
  );
}

/** A restart leaves the same traces as another machine does, unless they were made while this one was up. */
function isAnothers({ processes, clocks, isServedElsewhere }: Traces, evidence: Evidence) {
  const { here, now, uptimeMs } = evidence;
  const [newest] = processes;
  return (
    isServedElsewhere ||
    (newest && newest.boot !== here.identity.boot && wasUpAt(newest.openedAt, evidence)) ||
    (clocks &&
      wasUpAt(clocks.wall, evidence) &&
      clocks.awake > uptimeMs - (now - clocks.wall) + CLOCK_SLACK_MS)
  );
}

/** A local disk is shared only among the containers of one boot, so there a restart is the one explanation. */
function mayRunElsewhere({ processes: [newest] }: Traces, { here, isHomeOnShare }: Evidence): boolean {
  return newest?.boot === here.identity.boot ? newest.openedAt < here.upSince : isHomeOnShare();
}

/** The owner was given the profile for want of evidence, and this machine has it. */
function hasBetterClaim({ machine, formerSpells, witnesses }: Owner, here: ThisMachine): boolean {
  const { id, boot, spell } = here.identity;
  if (machine.id === id && formerSpells.includes(spell)) return true;
  if (!witnesses) return false;
  const ranHere = (each: ProcessIdentity) => each.boot === boot && (machine.boot !== boot || here.runs(each));
  return witnesses.processes.some(ranHere) || here.hostsAny(witnesses.runs);
}

/** An id can be a clone's and a name can change, so it takes the id together with the spell or the name. */
export function ownerKnownAs(owners: Owner[], { id, isAnonymous, spell, host }: Identity): Owner | undefined {
  return (
    owners.find(
      ({ machine }) => machine.spell === spell && (machine.id === id || (machine.isAnonymous && isAnonymous)),
    ) ?? owners.find(({ machine }) => machine.id === id && machine.host === host)
  );
}

export function isUpToDate({ machine }: Owner, { id, host, boot, spell, isAnonymous }: Identity): boolean {
  // A sandbox has a spell of its own, which must not replace that of the machine around it.
  const isSameSpell = isAnonymous ? machine.spell === spell : machine.boot === boot;
  return isSameSpell && machine.id === id && machine.host === host;
}

/** Whether a profile that this machine had was taken over, or was shown to be another machine's all along. */
export function hasLost({ owners, taken }: Register, key: string, identity: Identity): boolean {
  const owner = owners.find((each) => each.key === key);
  return owner ? !ownerKnownAs([owner], identity) : taken.some((each) => each.key === key);
}

/** This machine's entry in the register, which is the same object if nothing in it has to change. */
export function claimIn({ owners, taken }: Register, evidence: Evidence): Owner {
  const { here, now } = evidence;
  const { identity } = here;
  const fresh = { machine: identity, at: now, formerSpells: [], witnesses: null };

  const known = ownerKnownAs(owners, identity);
  if (known) return isUpToDate(known, identity) ? known : { ...known, machine: identity, at: now };

  const mistaken = owners.find((owner) => hasBetterClaim(owner, here));
  if (mistaken) return { ...fresh, key: mistaken.key };

  const [renamed, another] = owners.filter(
    (owner) => owner.machine.id === identity.id && !isClone(owner, evidence),
  );
  if (renamed && !another) {
    const formerSpells = [...renamed.formerSpells, renamed.machine.spell].slice(-MOST_SPELLS);
    return { ...renamed, machine: identity, at: now, formerSpells };
  }

  if (![...owners, ...taken].some(({ key }) => key === FIRST)) {
    const traces = evidence.tracesOfFirst();
    const { processes, runs } = traces;
    if (processes.some(here.runs) || here.hostsAny(runs)) return { ...fresh, key: FIRST };
    const witnesses = {
      processes: processes.map(identityOf),
      runs,
      mayRunElsewhere: mayRunElsewhere(traces, evidence),
    };
    if (!isAnothers(traces, evidence)) return { ...fresh, key: FIRST, witnesses };
  }
  return { ...fresh, key: evidence.newKey() };
}

/** An entry keeps its place, so that the register lists profiles from the oldest to the newest. */
export function withOwner(register: Register, owner: Owner): Register {
  const { owners } = register;
  if (owners.includes(owner)) return register;
  return {
    ...register,
    owners: owners.some(({ key }) => key === owner.key)
      ? owners.map((other) => (other.key === owner.key ? owner : other))
      : [...owners, owner],
  };
}
