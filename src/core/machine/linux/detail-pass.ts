import { existsSync } from "node:fs";
import { groupBy } from "../../../protocol/collections.ts";
import type { TableDepth } from "../platform.ts";
import {
  hasSharedMemory,
  parseCmdline,
  parseUsage,
  SEVENTEENTH_CPU,
  type Stat,
  type Usage,
} from "./parse.ts";
import type { ProcFiles } from "./proc-files.ts";

/** The details of processes for one table. Each is read once, and again for one that has run another program since. */
export class DetailPass {
  readonly #files: ProcFiles;
  readonly #byStack: Map<string, Stat[]>;
  readonly #isExact: boolean;
  readonly #distrustsStatus: boolean;
  readonly #argvs = new Map<Stat, string[]>();
  readonly #usages = new Map<Stat, Usage | null>();

  constructor(files: ProcFiles, { memory }: TableDepth, all: Stat[]) {
    this.#files = files;
    this.#byStack = groupBy(all, ({ stack }) => stack);
    this.#isExact = memory === "exact";
    this.#distrustsStatus = this.#isExact && existsSync(SEVENTEENTH_CPU);
  }

  argvOf(process: Stat): string[] {
    const argv = this.#argvs.get(process) ?? parseCmdline(this.#files.read(process.pid, "cmdline") ?? "");
    this.#argvs.set(process, argv);
    return argv;
  }

  /** Null if the process went away meanwhile: its memory is released before its entry is. */
  usageOf(process: Stat): Usage | null {
    const usage = this.#usages.get(process) ?? this.#readUsage(process);
    this.#usages.set(process, usage);
    return usage;
  }

  #readUsage({ pid, stack }: Stat): Usage | null {
    const status = this.#files.read(pid, "status") ?? "";
    const hasForks = this.#byStack.get(stack)?.length !== 1;
    // A rollup walks every page, so it is read only where it can tell more than `status` does.
    const needsRollup = hasForks || this.#distrustsStatus || (this.#isExact && hasSharedMemory(status));
    const usage = parseUsage(status, (status && needsRollup && this.#files.read(pid, "smaps_rollup")) || "");
    return usage.rssBytes === null && !this.#files.stat(pid) ? null : usage;
  }
}
