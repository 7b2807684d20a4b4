import { version as release } from "../../package.json";

export type Version = { protocol: number; release: string };

/** A client and a supervisor work together only if both parts match. Raise the number when an existing message changes. */
export const VERSION: Version = { protocol: 10, release };

export const describeVersion = ({ release, protocol }: Version) => `${release} (protocol ${protocol})`;

/** Why a supervisor refuses a client, or null. Every version must be able to read the pid and the last sentence. */
export function versionRefusal(client: Version, pid: number): string | null {
  const order = describeVersion(client).localeCompare(describeVersion(VERSION), "en", { numeric: true });
  if (order === 0) return null;
  const older =
    order < 0
      ? "This client is older: update it. If it is a browser tab, reload it"
      : "The supervisor is older: restart it";
  return `The running supervisor (pid ${pid}) is version ${describeVersion(VERSION)}, not ${describeVersion(client)}. ${older}.`;
}

/** Null if a refusal has some other cause than the version. */
export function otherVersionIn(refusal: string): { pid: number; isOlder: boolean } | null {
  const pid = /^The running supervisor \(pid (\d+)\)/.exec(refusal)?.[1];
  return pid ? { pid: Number(pid), isOlder: refusal.includes("The supervisor is older") } : null;
}

export const RESTART_TERMS =
  "No session is ended by a restart, but a desktop app of the other version quits.";
