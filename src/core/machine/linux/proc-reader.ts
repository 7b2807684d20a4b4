import { existsSync, readFileSync, statSync } from "node:fs";
import type { ProcessIdentity } from "../../../protocol/names.ts";
import type { Glimpse } from "../machine.ts";
import { parseMarkers } from "../markers.ts";
import type { TableDepth } from "../platform.ts";
import { type Leads, selectRelevant } from "../relevance.ts";
import type { ProcessRow } from "../snapshot.ts";
import {
  MS_PER_TICK,
  parseCmdline,
  parseEnviron,
  parseListeners,
  parseUnixListeners,
  parseUsage,
  type Stat,
  type Usage,
} from "./parse.ts";
import { ProcFiles } from "./proc-files.ts";

type Scanned = Stat & Pick<ProcessRow, "markers" | "tty">;

const UNMEASURED: Usage = { memoryBytes: null, rssBytes: null, swapBytes: null };

/** Reads the process table of a `/proc`. */
export class ProcReader {
  readonly #files: ProcFiles;
  #scanned = new Map<number, Scanned>();
  #boot: string | undefined;

  constructor(root: string) {
    this.#files = new ProcFiles(root);
  }

  /** The first half of a table: who is running. */
  scan(): void {
    const scanned = new Map<number, Scanned>();
    for (const pid of this.#files.pids()) {
      const stat = this.#files.stat(pid);
      if (stat) scanned.set(pid, this.#withOrigin(stat));
    }
    if (scanned.size === 0) throw new Error(`${this.#files.root} lists no processes.`);
    this.#scanned = scanned;
  }

  /** The second half: the details of those that matter. */
  measure(depth: TableDepth, leads: Leads): ProcessRow[] {
    const { measure, context } = selectRelevant([...this.#scanned.values()], leads);
    const bootedAt = Date.now() - Number.parseFloat(this.#text("uptime")) * 1000;
    const listeners = depth.ports ? this.#listeners() : null;
    const rows = context.map((process) => this.#row(process, bootedAt, UNMEASURED, null));
    for (const process of measure) {
      const usage = this.#usage(process.pid, depth);
      if (usage)
        rows.push(this.#row(process, bootedAt, usage, listeners && this.#ports(process.pid, listeners)));
    }
    return rows;
  }

  identify(pids: number[]): Glimpse[] {
    const boot = this.#bootId();
    return pids.flatMap((pid) => {
      const stat = this.#files.stat(pid);
      return stat ? [{ boot, pid, start: stat.start, cpuMs: stat.cpuMs }] : [];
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

  /** What a process inherited is read once, and again only after it ran another program or lost its terminal. */
  #withOrigin(stat: Stat): Scanned {
    const known = this.#scanned.get(stat.pid);
    if (known?.start === stat.start && known.name === stat.name && known.hasTerminal === stat.hasTerminal) {
      return Object.assign(known, stat);
    }
    const markers = parseMarkers(parseEnviron(this.#files.read(stat.pid, "environ") ?? ""));
    return { ...stat, markers, tty: markers || stat.hasTerminal ? null : this.#inputTty(stat.pid) };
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

  /** Null if the process went away meanwhile: its memory is released before its entry is. */
  #usage(pid: number, depth: TableDepth): Usage | null {
    const status = this.#files.read(pid, "status");
    const rollup = status && depth.memory === "exact" ? this.#files.read(pid, "smaps_rollup") : null;
    const usage = parseUsage(status ?? "", rollup ?? "");
    return usage.rssBytes === null && !this.#files.stat(pid) ? null : usage;
  }

  #row(process: Scanned, bootedAt: number, usage: Usage, ports: number[] | null): ProcessRow {
    const { hasTerminal, cpuMs, ...outline } = process;
    return {
      ...outline,
      ...usage,
      boot: this.#bootId(),
      startedAt: Math.round(bootedAt + process.start * MS_PER_TICK),
      argv: parseCmdline(this.#files.read(process.pid, "cmdline") ?? ""),
      ports,
    };
  }

  #listeners(): Map<string, number> | null {
    const tables = ["net/tcp", "net/tcp6"].filter((file) => existsSync(`${this.#files.root}/${file}`));
    return tables.length ? parseListeners(tables.map((file) => this.#text(file)).join("")) : null;
  }

  #ports(pid: number, listeners: Map<string, number>): number[] | null {
    if (listeners.size === 0) return [];
    const files = this.#files.openFiles(pid);
    const ports = files?.flatMap((file) => listeners.get(/^socket:\[(\d+)\]$/.exec(file)?.[1] ?? "") ?? []);
    return ports ? [...new Set(ports)] : null;
  }

  #bootId(): string {
    this.#boot ??= this.#text("sys/kernel/random/boot_id").trim();
    return this.#boot;
  }

  #text(file: string): string {
    return readFileSync(`${this.#files.root}/${file}`, "utf8");
  }
}
