import { chmodSync, existsSync, mkdirSync, realpathSync, statSync } from "node:fs";
import { homedir, uptime } from "node:os";
import { join, resolve } from "node:path";
import envPaths from "env-paths";
import { codeOf } from "../../protocol/reply.ts";
import { isOnShare, thisMachine } from "../machine/identity.ts";
import { shortFolder } from "../support/files.ts";
import { fingerprint, newId } from "../support/ids.ts";
import { claimIn, type Evidence, hasLost, withOwner } from "./claim.ts";
import { isLocked } from "./lock.ts";
import { FIRST, filesOf, type ProfileFiles } from "./profile-files.ts";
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

/** macOS has the shortest field for a socket's path. */
const MAX_SOCKET_PATH_BYTES = 103;
const STICKY = 0o1000;

const shortSocketPath = (profileFolder: string) =>
  join(shortFolder(), `${fingerprint(profileFolder, 24)}.sock`);

/** Finds the folder that holds the settings and the profiles, and makes it if need be. */
export function openHome(environment: NodeJS.ProcessEnv): string {
  const named = environment.MOORAGE_HOME?.replace(/^~(?=\/|$)/, homedir());
  const wanted = named ? resolve(named) : envPaths("moorage", { suffix: "" }).data;
  mkdirSync(wanted, { recursive: true, mode: 0o700 });
  const folder = realpathSync(wanted);
  const { mode, uid } = statSync(folder);
  const servesOthers = mode & STICKY || folder === homedir() || uid !== process.getuid?.();
  if (mode & 0o077 && !servesOthers) chmodSync(folder, 0o700);
  return folder;
}

const CANNOT_WRITE = ["ENOSPC", "EDQUOT", "EROFS"];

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
    // A kill must work on a full disk. The next command comes to the same answer, and writes it down.
    if (claim.isNew || !CANNOT_WRITE.includes(codeOf(error))) throw error;
  }
  return claim;
}

export const isStillOurs = ({ home, key }: Profile): boolean =>
  !hasLost(readRegister(home), key, thisMachine(shortFolder).identity);

/** Where a profile's supervisor listens. It makes the folders on the way, which a cleaner may have removed. */
export function prepareSocket({ folder }: ProfileFiles): string {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const socket = join(folder, "supervisor.sock");
  return Buffer.byteLength(socket) > MAX_SOCKET_PATH_BYTES ? shortSocketPath(folder) : socket;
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
