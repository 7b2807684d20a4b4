import { existsSync, readdirSync } from "node:fs";
import type { ProfileFacts } from "../../protocol/profiles.ts";
import type { Clock } from "../support/clock.ts";
import type { Profile } from "./profile.ts";
import { FIRST, filesOf, type ProfileFiles, profilesFolder } from "./profile-files.ts";
import { readRegister } from "./register.ts";
import { readSummary } from "./summary.ts";

export type OtherProfile = ProfileFacts &
  ProfileFiles & {
    /** The conversations that were awake there when it last said. */
    awake: string[];
    isOlder: boolean;
    /** It holds what this machine's profile did, until that was taken over. */
    tookOurs: boolean;
  };

const RECENT_MS = 2000;

function readOthers({ home, key: own }: Profile): OtherProfile[] {
  const { owners, taken } = readRegister(home);
  // The folders, and not the register, so that a profile whose entry is lost is still found.
  const folders = existsSync(profilesFolder(home)) ? readdirSync(profilesFolder(home)) : [];
  const rankOf = (key: string) => (key === FIRST ? -2 : owners.findIndex((owner) => owner.key === key));
  const hostOf = (key: string) => owners.find((owner) => owner.key === key)?.machine.host ?? null;
  return [FIRST, ...folders.filter((name) => /^[0-9a-f]+$/.test(name))]
    .filter((key) => key !== own && !taken.some((each) => each.key === key))
    .map((key) => ({ key, ...filesOf(home, key) }))
    .filter(({ database }) => existsSync(database))
    .map((files) => ({
      ...files,
      host: hostOf(files.key),
      ...(readSummary(files) ?? { nodes: null, awake: [] }),
      isOlder: rankOf(files.key) < rankOf(own),
      tookOurs: taken.some(({ from, into }) => into === files.key && from !== null && from === hostOf(own)),
    }))
    .sort((one, other) => (other.nodes ?? 0) - (one.nodes ?? 0));
}

/** The profiles of other machines in the same home, those with the most nodes first. */
export class OtherProfiles {
  readonly #profile: Profile;
  readonly #clock: Clock;
  #last: OtherProfile[] = [];
  #readAt = Number.NEGATIVE_INFINITY;

  constructor(profile: Profile, clock: Clock) {
    this.#profile = profile;
    this.#clock = clock;
  }

  read(): OtherProfile[] {
    this.#readAt = this.#clock.now();
    this.#last = readOthers(this.#profile);
    return this.#last;
  }

  /** For those who ask often, and have nobody to tell of a failure. */
  recent(): OtherProfile[] {
    try {
      return Math.abs(this.#clock.now() - this.#readAt) < RECENT_MS ? this.#last : this.read();
    } catch {
      return this.#last;
    }
  }
}
