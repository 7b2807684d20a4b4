import { nameOf, plural, takeoverTerms } from "../../protocol/format.ts";
import { type TakeOverParts, takeOver } from "../lifecycle/take-over.ts";
import type { MachineHandle } from "../sessions/handle.ts";
import type { Layout } from "../store/layout.ts";
import type { OtherProfile } from "../store/other-profiles.ts";
import type { Store } from "../store/store.ts";
import type { Trouble } from "./trouble.ts";

/** A window's first start makes one terminal, and a profile with no more than that still looks empty. */
const NEARLY_EMPTY = 1;

/** The fullest profile that the user may have expected here. A machine that came first is not told of later ones. */
function expectedProfile(layout: Layout, others: OtherProfile[]): OtherProfile | undefined {
  return others.find(({ nodes, isOlder }) => nodes !== 0 && (isOlder || layout.nodes().length === 0));
}

const titleOf = (other: OtherProfile) =>
  `This home folder also holds the profile of ${nameOf(other)}${other.nodes === null ? "" : `, with ${plural(other.nodes, "node")}`}`;

/** It has no count in it, since a notice that was dismissed comes back when its text changes. */
const causeOf = (other: OtherProfile) =>
  other.tookOurs
    ? `This machine's profile was taken over by ${nameOf(other)}, and its nodes are now in ${other.folder}. Nothing that ran here was ended.`
    : `Each machine has its own profile, and that of ${nameOf(other)} is in ${other.folder}.`;

export function otherProfileTrouble(parts: TakeOverParts, { machine }: MachineHandle): Trouble[] {
  const other = machine.can.seeProfile && expectedProfile(parts.layout, parts.otherProfiles.recent());
  if (!other) return [];
  return [
    {
      name: `profile-${other.key}`,
      machine: machine.id,
      status: "warning",
      title: titleOf(other),
      cause: causeOf(other),
      remedy: `If you still use Moorage there, leave it. ${takeoverTerms(other)}`,
      mend: {
        id: `take over ${other.key}`,
        action: `Take over from ${nameOf(other)}`,
        optional: true,
        apply: () => takeOver(parts, other.key),
      },
    },
  ];
}

/** For `ls` and `status`, which have no way to dismiss it, and so say it only while they would look empty. */
export function otherProfileWarnings(
  { layout, otherProfiles }: Pick<Store, "layout" | "otherProfiles">,
  { machine }: MachineHandle,
): string[] {
  if (!machine.can.seeProfile || layout.nodes().length > NEARLY_EMPTY) return [];
  const other = expectedProfile(layout, otherProfiles.read());
  return other
    ? [`${titleOf(other)}. ${causeOf(other)} "moorage profiles take ${other.key}" offers to take it over.`]
    : [];
}
