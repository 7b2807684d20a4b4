import PQueue from "p-queue";
import { indexBy } from "../../../protocol/collections.ts";
import type { ProcessIdentity } from "../../../protocol/names.ts";
import type { Machine } from "../machine.ts";
import { pickVariables } from "../markers.ts";
import type { Platform, TableDepth } from "../platform.ts";
import type { Leads } from "../relevance.ts";
import { outputOf, runProgram } from "../run-program.ts";
import type { ProcessRow } from "../snapshot.ts";
import {
  type PsRow,
  parseDarwinMemory,
  parsePs,
  parsePsEnvironment,
  parseTop,
  SYSCTL_KEYS,
} from "./parse.ts";
import {
  ANY_BOOT,
  addMarkers,
  BOOT_ARGV,
  filesOf,
  LISTENING,
  lsofArgv,
  psArgv,
  psTable,
  TOP_ARGV,
} from "./tools.ts";

/** On a Mac under load one `ps` can take more than a minute, and that is when it is needed most. */
export const SLOW_TOOL_TIMEOUT_MS = 180_000;

/** macOS through its own tools. Any other system that has no `/proc` gets the part that `ps` alone gives. */
export class PsPlatform implements Platform {
  readonly runForSweep = runProgram;
  readonly #machine: Pick<Machine, "run">;
  readonly #isMac: boolean;
  readonly #oneAtATime = new PQueue({ concurrency: 1 });
  #known = new Map<number, PsRow>();
  #boot: string | undefined;

  constructor(machine: Pick<Machine, "run">, isMac: boolean) {
    this.#machine = machine;
    this.#isMac = isMac;
  }

  async memory() {
    if (!this.#isMac) throw new Error("Free memory can be read on Linux and macOS only.");
    const [vmStat, sysctl, devices] = await Promise.all([
      this.#output("vm_stat"),
      this.#output("sysctl", "-i", ...SYSCTL_KEYS),
      this.#output("ls", "/dev"),
    ]);
    return parseDarwinMemory(vmStat, sysctl, devices);
  }

  async table(depth: TableDepth, leads: Promise<Leads>): Promise<ProcessRow[]> {
    const [boot, table, footprints, listeners] = await Promise.all([
      this.#bootId(),
      this.#scan(),
      this.#isMac && depth.memory === "exact" ? this.#footprints() : null,
      depth.ports ? this.#lsof(...LISTENING).catch(() => null) : null,
    ]);
    return psTable({ boot, table, footprints, listeners }, await leads);
  }

  async identify(pids: number[]) {
    const boot = await this.#bootId();
    return (await this.#some(pids)).map(({ pid, start, cpuMs }) => ({ boot, pid, start, cpuMs }));
  }

  async peek(pids: number[]) {
    return indexBy(await this.#some(pids), ({ pid }) => pid);
  }

  async inspect(pids: number[], variables: string[]) {
    const rows = await this.#some(pids);
    const withEnvironment = indexBy(
      this.#isMac && variables.length > 0 ? await this.#some(pids, "-E") : [],
      ({ pid }) => pid,
    );
    const files = await this.#lsof("-p", pids.join(","));
    return rows.map(({ pid, argv }) => ({
      pid,
      // lsof lists the current folder first.
      folder: files.get(pid)?.[0] ?? null,
      variables: pickVariables(variables, parsePsEnvironment(withEnvironment.get(pid)?.argv ?? [], argv)),
      openFiles: files.get(pid) ?? [],
    }));
  }

  commandLines() {
    return this.#ps("-A");
  }

  async hiddenServer(socketPath: string): Promise<ProcessIdentity | null> {
    if (!this.#isMac) return null;
    const holders = [...(await this.#lsof("-a", "-U", "-c", "tmux"))].filter(([, names]) =>
      names.includes(socketPath),
    );
    if (holders.length === 0) return null;
    // Only the server has made itself a daemon.
    const server = (await this.#some(holders.map(([pid]) => pid))).find((row) => row.leaderPid === row.pid);
    return server ? { boot: await this.#bootId(), pid: server.pid, start: server.start } : null;
  }

  dispose(): void {
    this.#oneAtATime.clear();
  }

  async #scan(): Promise<PsRow[]> {
    const table = await this.#ps("-A");
    if (table.length === 0) throw new Error("ps listed no processes.");

    const fresh = table.filter((row) => {
      const known = this.#known.get(row.pid);
      if (known?.start !== row.start || known.name !== row.name) return true;
      row.markers = known.markers;
      return false;
    });
    if (this.#isMac && fresh.length > 0) {
      addMarkers(
        fresh,
        await this.#some(
          fresh.map(({ pid }) => pid),
          "-E",
        ),
      );
    }
    this.#known = indexBy(table, (row) => row.pid);
    return table;
  }

  /** `ps -p` fails when it finds nothing, so pid 1 is always asked for: then a failure is a real one. */
  async #some(pids: number[], ...flags: string[]): Promise<PsRow[]> {
    const wanted = new Set(pids);
    return (await this.#ps(...flags, "-p", [...new Set([1, ...pids])].join(","))).filter((row) =>
      wanted.has(row.pid),
    );
  }

  async #ps(...selection: string[]): Promise<PsRow[]> {
    return parsePs(await this.#oneAtATime.add(() => this.#output(...psArgv(...selection))));
  }

  /** RSS shows about half of an idle agent on a Mac, since the rest is compressed. */
  async #footprints(): Promise<Map<number, number>> {
    return parseTop(await this.#output(...TOP_ARGV));
  }

  async #lsof(...selection: string[]): Promise<Map<number, string[]>> {
    return filesOf(await this.#run(...lsofArgv(...selection)));
  }

  async #bootId(): Promise<string> {
    this.#boot ??= this.#isMac ? (await this.#output(...BOOT_ARGV)).trim() : ANY_BOOT;
    return this.#boot;
  }

  async #output(program: string, ...args: string[]): Promise<string> {
    return outputOf(program, await this.#run(program, ...args));
  }

  #run(...argv: string[]) {
    return this.#machine.run(["env", "LC_ALL=C", "TZ=UTC", ...argv], { timeoutMs: SLOW_TOOL_TIMEOUT_MS });
  }
}
