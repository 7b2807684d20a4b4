import { statSync } from "node:fs";
import { dirname } from "node:path";
import PQueue from "p-queue";
import { indexBy } from "../../../protocol/collections.ts";
import type { ProcessIdentity } from "../../../protocol/names.ts";
import { attempt } from "../../../protocol/reply.ts";
import { outputOf, type Runner } from "../../support/programs.ts";
import { MARKER_VARIABLES, pickVariables } from "../markers.ts";
import type { Platform, TableDepth } from "../platform.ts";
import { type StartingPoints, withAgents } from "../relevance.ts";
import { runProgram } from "../run-program.ts";
import type { ProcessRow } from "../snapshot.ts";
import { CommandMemory } from "./command-memory.ts";
import { Footprints } from "./footprints.ts";
import { type Command, kernelCommandsArgv, parseKernelCommands } from "./kernel-commands.ts";
import { type PsRow, parseDarwinMemory, parsePs, parsePsEnvironment, SYSCTL_KEYS } from "./parse.ts";
import { parseSockets, socketsArgv } from "./sockets.ts";
import {
  ANY_BOOT,
  BOOT_ARGV,
  filesOf,
  LISTENING,
  lsofArgv,
  onlyPids,
  outputOfLsof,
  PLAIN_OUTPUT,
  psArgv,
  psTable,
  TOP_ARGV,
} from "./tools.ts";

/** On a Mac under load one `ps` can take more than a minute, and that is when it is needed most. */
export const SLOW_TOOL_TIMEOUT_MS = 180_000;

const TMUX_SOCKETS = ["-a", "-U", "-c", "tmux"];

/** What each tool prints for one table. Over SSH they have all run already, in one round trip. */
export type TableSources = {
  boot(): Promise<string>;
  ps(): Promise<PsRow[]>;
  /** Of at least these pids. */
  commands(pids: number[]): Promise<string>;
  top(): Promise<string>;
  listeners(): Promise<Map<number, string[]>>;
};

/** Changes whenever a file comes or goes beside this one. Null if that cannot be told. */
function folderVersion(path: string): string | null {
  try {
    const { ino, ctimeNs } = statSync(dirname(path), { bigint: true });
    return `${ino} ${ctimeNs}`;
  } catch {
    return null;
  }
}

/** macOS through its own tools. Any other system that has no `/proc` gets the part that `ps` alone gives. */
export class PsPlatform implements Platform {
  readonly runForSweep = runProgram;
  readonly #machine: Runner;
  readonly #isMac: boolean;
  readonly #oneAtATime = new PQueue({ concurrency: 1 });
  /** One at a time, since each table makes the memory forget what is not in it. */
  readonly #completing = new PQueue({ concurrency: 1 });
  readonly #commands = new CommandMemory();
  readonly #footprints = new Footprints();
  #bound: { version: string; paths: Promise<string[]> } | null = null;
  #boot: string | undefined;

  constructor(machine: Runner, isMac: boolean) {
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

  table(depth: TableDepth, startingPoints: Promise<StartingPoints>): Promise<ProcessRow[]> {
    return this.tableFrom(depth, startingPoints, {
      boot: () => this.#bootId(),
      ps: () => this.#ps("-A"),
      commands: (pids) => this.#askKernel(pids, MARKER_VARIABLES),
      top: () => this.#output(...TOP_ARGV),
      listeners: () => this.#lsof(...LISTENING),
    });
  }

  async tableFrom(
    depth: TableDepth,
    startingPoints: StartingPoints | Promise<StartingPoints>,
    sources: TableSources,
  ) {
    const scan = this.#scan(sources);
    const [boot, table, memoryOf, listeners] = await Promise.all([
      sources.boot(),
      scan,
      this.#isMac ? this.#footprints.measure(depth.memory, sources.top, scan) : (row: PsRow) => row.rssBytes,
      depth.ports ? sources.listeners().catch(() => null) : null,
    ]);
    return psTable(
      { boot, table, memoryOf, listeners },
      withAgents(await startingPoints, depth.agents, table, ({ argv }) => argv),
    );
  }

  async identify(pids: number[]) {
    const boot = await this.#bootId();
    return (await this.#some(pids)).map(({ pid, start, cpuMs }) => ({ boot, pid, start, cpuMs }));
  }

  async efforts(pids: number[]) {
    const boot = await this.#bootId();
    const rows = await this.#some(pids);
    return rows.map(({ pid, start, cpuMs, isRunnable }) => ({
      boot,
      pid,
      start,
      cpuMs,
      isRunnable,
      writes: null,
    }));
  }

  async sockets(pids: number[]) {
    return parseSockets(outputOfLsof(await this.#run(...socketsArgv(pids))));
  }

  async processStates(pids: number[]) {
    return this.statesOf(pids.length > 0 ? await this.#some(pids) : []);
  }

  runTime(): null {
    return null;
  }

  /** Under the names that a table gives them. */
  statesOf(rows: PsRow[]) {
    return indexBy(
      rows.map((row) => this.#commands.recall(row)),
      ({ pid }) => pid,
    );
  }

  async inspect(pids: number[], variables: string[]) {
    const rows = await this.#some(pids);
    const commands =
      this.#isMac && variables.length > 0
        ? await this.#askKernel(pids, variables)
            .then(parseKernelCommands)
            .catch(() => this.#askPs(rows))
        : null;
    const [files, inputs] = await Promise.all([
      this.#lsof("-p", pids.join(",")),
      this.#lsof("-a", "-d", "0", "-p", pids.join(",")),
    ]);
    return rows.map(({ pid }) => ({
      pid,
      // lsof lists the current folder first.
      folder: files.get(pid)?.[0] ?? null,
      variables: pickVariables(variables, (name) => commands?.get(pid)?.variable(name)),
      openFiles: files.get(pid) ?? [],
      input: inputs.get(pid)?.[0] ?? null,
    }));
  }

  async commandLines() {
    const commands = (pids: number[]) => this.#askKernel(pids, MARKER_VARIABLES);
    return this.#scan({ ps: () => this.#ps("-A"), commands });
  }

  /** `version` is that of the socket's folder, read before this call. */
  async hiddenServer(
    socketPath: string,
    version = folderVersion(socketPath),
  ): Promise<ProcessIdentity | null> {
    if (!this.#isMac || (version && !(await this.#boundPaths(version)).includes(socketPath))) return null;
    const holders = [...(await this.#lsof(...TMUX_SOCKETS))].filter(([, names]) =>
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

  /** No server can bind a socket without changing its folder, so until then `lsof` has nothing new to tell. */
  #boundPaths(version: string): Promise<string[]> {
    if (this.#bound?.version !== version) {
      const paths = this.#lsof(...TMUX_SOCKETS).then((files) => [...files.values()].flat());
      this.#bound = { version, paths };
      paths.catch(() => {
        this.#bound = null;
      });
    }
    return this.#bound.paths;
  }

  async #scan(sources: Pick<TableSources, "ps" | "commands">): Promise<PsRow[]> {
    const table = await sources.ps();
    if (table.length === 0) throw new Error("ps listed no processes.");
    return this.#isMac ? this.#completing.add(() => this.#complete(table, sources.commands)) : table;
  }

  async #complete(table: PsRow[], askKernel: TableSources["commands"]): Promise<PsRow[]> {
    const unasked = this.#commands.unknown(table, true);
    if (unasked.length > 0) {
      const kernel = await attempt(async () => ({
        commands: parseKernelCommands(await askKernel(unasked.map(({ pid }) => pid))),
      }));
      const rows = kernel.ok ? unasked : this.#commands.unknown(table, false);
      this.#commands.learn(rows, kernel.ok ? kernel.commands : await this.#askPs(rows), kernel.ok);
    }
    this.#commands.keepOnly(table);
    return table.map((row) => this.#commands.recall(row));
  }

  #askKernel(pids: number[], variables: string[]): Promise<string> {
    return this.#output(...kernelCommandsArgv(variables), ...pids.map(String));
  }

  /** For a Mac that does not let `osascript` ask the kernel. */
  async #askPs(rows: PsRow[]): Promise<Map<number, Command>> {
    const pids = rows.map(({ pid }) => pid);
    const longer = indexBy(await this.#some(pids, "-E"), ({ pid }) => pid);
    return new Map(
      rows.map(({ pid, argv }) => [
        pid,
        { argv, argvDoubt: "joined", variable: parsePsEnvironment(longer.get(pid)?.argv ?? [], argv) },
      ]),
    );
  }

  async #some(pids: number[], ...flags: string[]): Promise<PsRow[]> {
    const wanted = new Set(pids);
    return (await this.#ps(...flags, ...onlyPids(this.#isMac, pids))).filter((row) => wanted.has(row.pid));
  }

  async #ps(...selection: string[]): Promise<PsRow[]> {
    return parsePs(await this.#oneAtATime.add(() => this.#output(...psArgv(this.#isMac, ...selection))));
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
    return this.#machine.run(["env", ...PLAIN_OUTPUT, ...argv], { timeoutMs: SLOW_TOOL_TIMEOUT_MS });
  }
}
