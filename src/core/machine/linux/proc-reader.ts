import { readFileSync, statSync } from "node:fs";
import type { ProcessIdentity } from "../../../protocol/names.ts";
import type { CommandLine, Details, Effort, OpenSocket, RunningProcess } from "../machine.ts";
import { parseJobMarks, parseMarkers, pickVariables } from "../markers.ts";
import type { TableDepth } from "../platform.ts";
import { type StartingPoints, selectRelevant, withAgents } from "../relevance.ts";
import type { ProcessRow } from "../snapshot.ts";
import { DetailPass } from "./detail-pass.ts";
import {
  effortOf,
  MS_PER_TICK,
  parseCmdline,
  parseEnviron,
  parseListeners,
  parseUnixListeners,
  type Stat,
  UNMEASURED,
  type Usage,
} from "./parse.ts";
import { handedOutBetween, type PidCounter, parsePidCounter } from "./pid-counter.ts";
import { PortFinder } from "./port-finder.ts";
import { ProcFiles } from "./proc-files.ts";
import { inodesOf, socketsOf } from "./sockets.ts";

type Scanned = Stat & Pick<ProcessRow, "markers" | "jobMarks" | "tty">;

/** Reads the process table of a `/proc`. */
export class ProcReader {
  readonly #files: ProcFiles;
  readonly #ports: PortFinder;
  #scanned = new Map<number, Scanned>();
  /** Pids that were read since the scan began. */
  readonly #fresh = new Set<number>();
  #counters: (PidCounter | null)[] = [];
  #pass: DetailPass | null = null;
  #measured = new Set<number>();
  #boot: string | undefined;

  constructor(root: string) {
    this.#files = new ProcFiles(root);
    this.#ports = new PortFinder(this.#files);
  }

  /**
   * The first half of a table, which needs no word from tmux: who is running, and the details of those that mattered
   * last time. Of the others, only pids that may be new are read.
   */
  scan(depth: TableDepth): void {
    const pids = this.#files.pids();
    const counter = this.#pidCounter();
    // Counted from two scans back, so that a process caught between fork and exec gets a second look.
    const mayBeNew = handedOutBetween(this.#counters[0] ?? null, counter);
    const scanned = new Map<number, Scanned>();
    this.#fresh.clear();
    for (const pid of pids) {
      const process =
        (!mayBeNew(pid) && !this.#measured.has(pid) && this.#scanned.get(pid)) || this.#read(pid);
      if (process) scanned.set(pid, process);
    }
    if (scanned.size === 0) throw new Error(`${this.#files.root} lists no processes.`);
    this.#scanned = scanned;
    this.#counters = [this.#counters[1] ?? null, counter];

    const pass = new DetailPass(this.#files, depth, [...scanned.values()]);
    this.#pass = pass;
    if (depth.agents) for (const process of scanned.values()) pass.argvOf(process);
    for (const process of scanned.values()) if (this.#measured.has(process.pid)) pass.usageOf(process);
  }

  /** The second half: those that matter, with details that were all read in this pass. Without `tcp` they have no ports. */
  measure({ agents }: TableDepth, startingPoints: StartingPoints, tcp: string): ProcessRow[] {
    const pass = this.#pass;
    if (!pass) throw new Error("No scan came before it.");
    this.#pass = null;
    const { measure, context } = this.#selectFresh(
      withAgents(startingPoints, agents, [...this.#scanned.values()], (process) => pass.argvOf(process)),
    );
    this.#measured = new Set(measure.map(({ pid }) => pid));
    const bootedAt = Date.now() - Number.parseFloat(this.#text("uptime")) * 1000;
    const rows = context.map((process) =>
      this.#row(process, bootedAt, pass.argvOf(process), UNMEASURED, null),
    );
    const ports = tcp ? this.#ports.find(measure, parseListeners(tcp)) : null;
    for (const process of measure) {
      const usage = pass.usageOf(process);
      if (usage)
        rows.push(this.#row(process, bootedAt, pass.argvOf(process), usage, ports?.get(process) ?? null));
    }
    return rows;
  }

  efforts(pids: number[]): Effort[] {
    return pids.flatMap((pid) => {
      const stat = this.#files.stat(pid);
      return stat ? effortOf(this.#bootId(), stat, this.#files.read(pid, "io") ?? "") : [];
    });
  }

  /** `peers` is what `ss` printed, or empty. */
  async sockets(pids: number[], peers: string): Promise<OpenSocket[]> {
    const inodes = pids.map((pid): [number, string[]] => [pid, inodesOf(this.#files.openFiles(pid) ?? [])]);
    if (inodes.every(([, own]) => own.length === 0)) return [];
    return socketsOf(inodes, { tcp: await this.#files.tcpTables(), unix: this.#text("net/unix"), peers });
  }

  identify(pids: number[]): RunningProcess[] {
    const boot = this.#bootId();
    return pids.flatMap((pid) => {
      const stat = this.#files.stat(pid);
      return stat ? [{ boot, pid, start: stat.start, cpuMs: stat.cpuMs }] : [];
    });
  }

  inspect(pids: number[], variables: string[]): Details[] {
    return pids
      .filter((pid) => this.#files.stat(pid))
      .map((pid) => ({
        pid,
        folder: this.#files.link(pid, "cwd"),
        variables: pickVariables(
          variables,
          parseEnviron((variables.length > 0 && this.#files.read(pid, "environ")) || ""),
        ),
        openFiles: this.#files.openFiles(pid) ?? [],
        input: this.#files.link(pid, "fd/0"),
      }));
  }

  commandLines(): CommandLine[] {
    return this.#files.pids().flatMap((pid) => {
      const stat = this.#files.stat(pid);
      return stat ? { pid, name: stat.name, argv: this.#argv(pid) } : [];
    });
  }

  hiddenServer(socketPath: string): ProcessIdentity | null {
    const sockets = parseUnixListeners(this.#text("net/unix"), socketPath).map(
      (inode) => `socket:[${inode}]`,
    );
    if (sockets.length === 0) return null;
    for (const pid of this.#files.pids()) {
      const stat = this.#files.stat(pid);
      // SIGUSR1 kills most other programs, and a client holds the socket too while it starts a server.
      if (
        stat?.name !== "tmux: server" ||
        !this.#files.openFiles(pid)?.some((file) => sockets.includes(file))
      )
        continue;
      return { boot: this.#bootId(), pid, start: stat.start };
    }
    return null;
  }

  /** An unrelated process never becomes related, so it is enough to read again those that were. */
  #selectFresh(startingPoints: StartingPoints): ReturnType<typeof selectRelevant<Scanned>> {
    const selection = selectRelevant([...this.#scanned.values()], startingPoints);
    let moved = false;
    for (const { pid, parentPid, leaderPid } of [...selection.measure, ...selection.context]) {
      if (this.#fresh.has(pid)) continue;
      const known = this.#scanned.get(pid);
      const now = this.#read(pid);
      if (now) this.#scanned.set(pid, now);
      else this.#scanned.delete(pid);
      moved ||= now !== known || now?.parentPid !== parentPid || now.leaderPid !== leaderPid;
    }
    return moved ? this.#selectFresh(startingPoints) : selection;
  }

  /** What a process inherited is read once, and again only after it ran another program or lost its terminal. */
  #read(pid: number): Scanned | null {
    this.#fresh.add(pid);
    const stat = this.#files.stat(pid);
    if (!stat) return null;
    const known = this.#scanned.get(pid);
    if (known?.start === stat.start && known.name === stat.name && known.hasTerminal === stat.hasTerminal) {
      // A terminal that it has let go of may be a pane's by now.
      known.tty &&= this.#inputTty(pid);
      return Object.assign(known, stat);
    }
    const variable = parseEnviron(this.#files.read(pid, "environ") ?? "");
    const [markers, jobMarks] = [parseMarkers(variable), parseJobMarks(variable)];
    return { ...stat, markers, jobMarks, tty: markers || stat.hasTerminal ? null : this.#inputTty(pid) };
  }

  #argv(pid: number): string[] {
    return parseCmdline(this.#files.read(pid, "cmdline") ?? "");
  }

  #pidCounter(): PidCounter | null {
    try {
      return parsePidCounter(this.#text("loadavg"), this.#text("stat"), this.#text("sys/kernel/pid_max"));
    } catch {
      return null;
    }
  }

  #inputTty(pid: number): string | null {
    const input = this.#files.link(pid, "fd/0");
    if (!input?.startsWith("/dev/pts/")) return null;
    try {
      // Every container numbers its own terminals from zero.
      return statSync(`${this.#files.root}/${pid}/fd/0`).dev === statSync(input).dev ? input : null;
    } catch {
      return null;
    }
  }

  #row(process: Scanned, bootedAt: number, argv: string[], usage: Usage, ports: number[] | null): ProcessRow {
    // Field by field: spreading two objects into a third costs more than reading the files did.
    const {
      pid,
      start,
      name,
      parentPid,
      leaderPid,
      groupId,
      frontGroupId,
      stopped,
      ignoresHangup,
      ignoresInterrupt,
      markers,
      jobMarks,
      tty,
    } = process;
    const { memoryBytes, rssBytes, swapBytes } = usage;
    const startedAt = Math.round(bootedAt + start * MS_PER_TICK);
    const boot = this.#bootId();
    return {
      boot,
      pid,
      start,
      startedAt,
      name,
      argv,
      parentPid,
      leaderPid,
      groupId,
      frontGroupId,
      stopped,
      ignoresHangup,
      ignoresInterrupt,
      markers,
      jobMarks,
      tty,
      memoryBytes,
      rssBytes,
      swapBytes,
      ports,
    };
  }

  #bootId(): string {
    this.#boot ??= this.#text("sys/kernel/random/boot_id").trim();
    return this.#boot;
  }

  #text(file: string): string {
    return readFileSync(`${this.#files.root}/${file}`, "utf8");
  }
}
