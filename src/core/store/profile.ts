import { existsSync, mkdirSync } from "node:fs";
import { uptime } from "node:os";
import { join } from "node:path";
import { isOnShare, thisMachine } from "../machine/this-machine.ts";
import { shortFolder } from "../support/files.ts";
import { newId } from "../support/ids.ts";
import { claimIn, type Evidence, hasLost, withOwner } from "./claim.ts";
import { isLocked } from "./lock.ts";
import { FIRST, filesOf, isWriteObstacle, openHome, type ProfileFiles, socketOf } from "./profile-files.ts";
import { changeRegister, readRegister } from "./register.ts";
import { writeSummary } from "./summary.ts";
import { readTraces } from "./traces.ts";

export type Profile = ProfileFiles & {
  /** What `MOORAGE_HOME` names. Machines that share it have a profile each, and the same settings. */
  home: string;
  /** Tells it from the other profiles in its home. */
  key: string;
  /** Runs that it held before it had an owner, and that may be alive on another machine. */
  doubtedRuns: string[];
  socket: string;
  settings: string;
};

function gatherEvidence(home: string): Evidence {
  return {
    here: thisMachine(shortFolder),
    now: Date.now(),
    // A container may be shown an uptime of its own, and the idle clocks go by the kernel's.
    uptimeMs: Math.max(uptime() * 1000, Number(process.hrtime.bigint() / 1_000_000n)),
    isLocked: (key) => isLocked(filesOf(home, key).lock),
    tracesOfFirst() {
      const files = filesOf(home, FIRST);
      const traces = readTraces(files);
      if (traces.summary) writeSummary(files, traces.summary);
      return traces;
    },
    isHomeOnShare: () => isOnShare(home),
    newKey: () => newId(4),
  };
}

/** A machine that has no profile is given one. */
function claimProfile(home: string): Pick<Profile, "key" | "doubtedRuns"> {
  let claim = { key: "", doubtedRuns: [] as string[], isNew: true };
  try {
    changeRegister(home, (register) => {
      const owner = claimIn(register, gatherEvidence(home));
      const { key, witnesses } = owner;
      const doubtedRuns = witnesses?.mayRunElsewhere ? witnesses.runs : [];
      claim = { key, doubtedRuns, isNew: !existsSync(filesOf(home, key).database) };
      return withOwner(register, owner);
    });
  } catch (error) {
    // A kill must work on a disk that is full or read-only. The next command comes to the same answer, and writes it down.
    if (claim.isNew || !isWriteObstacle(error)) throw error;
  }
  return claim;
}

export const isStillOurs = ({ home, key }: Profile): boolean =>
  !hasLost(readRegister(home), key, thisMachine(shortFolder).identity);

/** It makes the folders on the way, which a cleaner may have removed. */
export function prepareSocket(files: ProfileFiles): string {
  mkdirSync(files.folder, { recursive: true, mode: 0o700 });
  return socketOf(files);
}

/** Finds this machine's profile, and makes it if need be. */
export function openProfile(environment: NodeJS.ProcessEnv): Profile {
  const home = openHome(environment);
  const { key, doubtedRuns } = claimProfile(home);
  const files = filesOf(home, key);
  return {
    ...files,
    home,
    key,
    doubtedRuns,
    socket: prepareSocket(files),
    settings: join(home, "settings.json"),
  };
}
