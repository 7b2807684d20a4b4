import { execFileSync } from "node:child_process";
import {
  existsSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  statfsSync,
  writeFileSync,
} from "node:fs";
import { hostname, uptime } from "node:os";
import { join } from "node:path";
import type { ProcessIdentity } from "../../protocol/names.ts";
import { codeOf, reasonOf } from "../../protocol/reply.ts";
import { fingerprint } from "../support/ids.ts";
import { RUN_VARIABLE } from "../tmux/stamp.ts";
import { BOOT_ARGV } from "./darwin/tools.ts";
import type { Identity } from "./identity.ts";
import { MS_PER_TICK, parseStat } from "./linux/parse.ts";

export type ThisMachine = {
  identity: Identity;
  /** When its first process began, which in a container is later than the kernel did. */
  upSince: number;
  /** Whether a process runs among those that can be seen from here. */
  runs(process: ProcessIdentity): boolean;
  /** Whether a process of this machine belongs to one of these runs. It reads every environment. */
  hostsAny(runs: string[]): boolean;
};

type System = Omit<ThisMachine, "identity"> & Omit<Identity, "host">;

const hash = (text: string) => fingerprint(`moorage ${text}`, 24);
const kernelBootedAt = () => Date.now() - uptime() * 1000;

/** Only what will fail again counts as absent: a passing failure must not make this another machine. */
function ifThere<Value>(read: () => Value): Value | null {
  try {
    return read();
  } catch (error) {
    if (["ENOENT", "ENOTDIR", "EISDIR", "EACCES", "EPERM", "ESRCH"].includes(codeOf(error))) return null;
    throw error;
  }
}

const textOf = (path: string) => ifThere(() => readFileSync(path, "utf8").trim()) ?? "";

function startOf(pid: number): number | undefined {
  const stat = textOf(`/proc/${pid}/stat`);
  return stat ? parseStat(stat)?.start : undefined;
}

const CONTAINER_SIGNS = ["/.dockerenv", "/run/.containerenv", "/run/secrets/kubernetes.io"];

/** A container that was given an id of its own, or its host's, has that file mounted. */
const hasImagesId = () =>
  CONTAINER_SIGNS.some(existsSync) && !textOf("/proc/self/mountinfo").includes(" /etc/machine-id ");

const builtInAddresses = (): string[] =>
  (ifThere(() => readdirSync("/sys/class/net")) ?? [])
    .map((name) => `/sys/class/net/${name}`)
    .filter((card) => existsSync(`${card}/device`) && textOf(`${card}/addr_assign_type`) === "0")
    .map((card) => hash(textOf(`${card}/address`)));

const namespaceOf = (pid: string) => ifThere(() => readlinkSync(`/proc/${pid}/ns/pid`));

const RUN_MARKER = new RegExp(`\\b${RUN_VARIABLE}=([\\w-]+)`, "g");

const namesAny = (environments: string, runs: string[]) =>
  [...environments.matchAll(RUN_MARKER)].some(([, run = ""]) => runs.includes(run));

/** A host sees its containers' processes too, and they are other machines. */
const linuxHostsAny = (runs: string[]): boolean =>
  readdirSync("/proc").some(
    (pid) =>
      /^\d+$/.test(pid) &&
      namesAny(textOf(`/proc/${pid}/environ`), runs) &&
      namespaceOf(pid) === namespaceOf("self"),
  );

function readLinux(): System {
  const id = ["/etc/machine-id", "/var/lib/dbus/machine-id"]
    .map(textOf)
    .find((text) => text && text !== "uninitialized");
  const boot = textOf("/proc/sys/kernel/random/boot_id");
  const initStart = startOf(1) ?? 0;
  return {
    id: id ? hash(id) : null,
    isAnonymous: !id || hasImagesId(),
    boot,
    spell: `${boot} ${namespaceOf("self")} ${initStart}`,
    hardware: builtInAddresses(),
    upSince: kernelBootedAt() + initStart * MS_PER_TICK,
    runs: (process) => process.boot === boot && startOf(process.pid) === process.start,
    hostsAny: (runs) => runs.length > 0 && linuxHostsAny(runs),
  };
}

type MacIds = { id: string; boot: string; bootedAt: number };
const SAME_BOOT_MS = 10_000;

const run = ([program = "", ...words]: string[]) =>
  execFileSync(program, words, {
    env: { PATH: `${process.env.PATH}:/usr/sbin` },
    encoding: "utf8",
    timeout: 120_000,
    maxBuffer: Number.POSITIVE_INFINITY,
  });

function askMac(): MacIds {
  const [, uuid] =
    /"IOPlatformUUID" = "([^"]+)"/.exec(run(["ioreg", "-rd1", "-c", "IOPlatformExpertDevice"])) ?? [];
  if (!uuid) throw new Error("ioreg printed no IOPlatformUUID.");
  return { id: hash(uuid), boot: run(BOOT_ARGV).trim(), bootedAt: kernelBootedAt() };
}

/** Asking takes two programs, so the answer is kept for one boot, in a folder that no other machine has. */
function macIds(localFolder: () => string): MacIds {
  const path = () => join(localFolder(), "machine-ids");
  try {
    const [id = "", boot = "", at] = readFileSync(path(), "utf8").split("\n");
    if (Math.abs(Number(at) - kernelBootedAt()) < SAME_BOOT_MS) return { id, boot, bootedAt: Number(at) };
  } catch {
    // Nothing usable was kept.
  }
  const ids = askMac();
  try {
    writeFileSync(`${path()}.${process.pid}`, [ids.id, ids.boot, ids.bootedAt].join("\n"));
    renameSync(`${path()}.${process.pid}`, path());
  } catch {
    // The next command asks again.
  }
  return ids;
}

export function readMac(localFolder: () => string): System {
  const { id, boot, bootedAt } = macIds(localFolder);
  return {
    id,
    isAnonymous: false,
    boot,
    spell: boot,
    hardware: [],
    upSince: bootedAt,
    // A Mac has no containers, so whatever ran in this boot ran here.
    runs: (process) => process.boot === boot,
    hostsAny: (runs) => runs.length > 0 && namesAny(run(["ps", "-xEww", "-o", "command="]), runs),
  };
}

let system: System | undefined;

/** Only the name can change while a process runs. */
export function thisMachine(localFolder: () => string): ThisMachine {
  try {
    system ??= process.platform === "darwin" ? readMac(localFolder) : readLinux();
  } catch (cause) {
    throw new Error(`Moorage cannot tell which machine this is. ${reasonOf(cause)}`, { cause });
  }
  const { upSince, runs, hostsAny, ...identity } = system;
  return { identity: { ...identity, host: hostname() }, upSince, runs, hostsAny };
}

/** What `statfs` calls the file systems that several machines can mount at once. */
const SHARED_TYPES = {
  nfs: 0x6969,
  nfsOnMac: 2,
  smb: 0x517b,
  smb2: 0xfe534d42,
  cifs: 0xff534d42,
  openAfs: 0x5346414f,
  kernelAfs: 0x6b414653,
  ceph: 0x00c36400,
  lustre: 0x0bd00bd0,
  gpfs: 0x47504653,
  beeGfs: 0x19830326,
  gfs2: 0x01161970,
  ocfs2: 0x7461636f,
  plan9: 0x01021997,
  fuse: 0x65735546,
};

export const isOnShare = (folder: string): boolean =>
  Object.values(SHARED_TYPES).includes(statfsSync(folder).type);
