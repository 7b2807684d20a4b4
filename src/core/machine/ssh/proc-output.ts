import { outputOf, type RunResult } from "../../support/programs.ts";
import {
  MS_PER_TICK,
  parseCmdline,
  parseEnviron,
  parseListeners,
  parseStat,
  parseUsage,
  portsOf,
  type Stat,
  UNMEASURED,
  type Usage,
} from "../linux/parse.ts";
import { parseJobMarks, parseMarkers } from "../markers.ts";
import { type StartingPoints, selectRelevant, withAgents } from "../relevance.ts";
import type { ProcessRow } from "../snapshot.ts";

const CUT_SHORT = "The process table came back incomplete.";

/** What one of the `/proc` scripts printed. */
export class ProcOutput {
  readonly boot: string;
  readonly #self: number;
  readonly #files = new Map<string, Map<number, string>>();

  constructor(root: string, result: RunResult) {
    const [lines = "", ...cmdlines] = outputOf("Reading /proc", result).split(
      new RegExp(`\\n==> ${root.replaceAll(".", "\\.")}(\\d+)/cmdline <==\\n`),
    );
    for (let index = 0; index < cmdlines.length; index += 2)
      this.#file("cmdline").set(Number(cmdlines[index]), cmdlines[index + 1] ?? "");
    let listed = 0;
    for (const line of lines.split("\n")) {
      const [, pid, file = "", text = ""] = /^(\d+)\/([\w/]+):(.*)$/s.exec(line) ?? [];
      if (file === "fd/") listed = Number(pid);
      const target = pid ? null : / -> (.*)$/s.exec(line)?.[1];
      if (!pid && !target) continue;
      const [texts, key] = pid ? [this.#file(file), Number(pid)] : [this.#file("fd/"), listed];
      texts.set(key, `${texts.get(key) ?? ""}${target ?? text}\n`);
    }
    const [self, boot] = this.text("self").trim().split(" ");
    if (!boot) throw new Error(CUT_SHORT);
    this.#self = Number(self);
    this.boot = boot;
  }

  /** Pid 0 stands for the machine itself. */
  text(file: string, pid = 0): string {
    return this.#file(file).get(pid) ?? "";
  }

  /** Throws unless the tools that read those files ran to their end. */
  expect(...files: string[]): this {
    if (!files.every((file) => this.#file(file).has(this.#self))) throw new Error(CUT_SHORT);
    return this;
  }

  /** The shell's own is among them. */
  stats(): Stat[] {
    return [...this.expect("stat").#file("stat").values()].flatMap((text) => parseStat(text) ?? []);
  }

  variables(pid: number): (name: string) => string | undefined {
    return parseEnviron(this.text("environ", pid).replaceAll("\n", "\0").replaceAll("\x01", "\n"));
  }

  argv(pid: number): string[] {
    return parseCmdline(this.text("cmdline", pid));
  }

  /** Null if its descriptors could not be listed. */
  openFiles(pid: number): string[] | null {
    return this.#file("fd/").get(pid)?.split("\n").filter(Boolean) ?? null;
  }

  #file(name: string): Map<number, string> {
    const texts = this.#files.get(name) ?? new Map();
    this.#files.set(name, texts);
    return texts;
  }
}

/** The rows that the local reader gives for the same machine. */
export function tableOf(output: ProcOutput, startingPoints: StartingPoints, agents?: string[]): ProcessRow[] {
  output.expect("environ", "status", "cmdline");
  const [now, uptime] = output.text("clock").split(" ").map(Number);
  // On that machine's own clock, which its tmux and its agents use too. It told only whole seconds.
  const bootedAt = (Number(now) + 0.5 - Number(uptime)) * 1000;
  if (Number.isNaN(bootedAt)) throw new Error(CUT_SHORT);
  const terminals = new Map(
    output
      .text("pts")
      .split("\n")
      .map((line) => line.split(" ") as [string, string]),
  );
  const listeners = output.text("tcp") ? parseListeners(output.expect("fd/").text("tcp")) : null;

  const table = output.stats().map((stat) => {
    const variable = output.variables(stat.pid);
    const [markers, jobMarks] = [parseMarkers(variable), parseJobMarks(variable)];
    const tty = markers || stat.hasTerminal ? null : terminals.get(output.text("fd/0", stat.pid).trim());
    return { ...stat, markers, jobMarks, tty: tty ?? null };
  });
  const rowOf = (
    { stack, hasTerminal, cpuMs, childrenCpuMs, isRunnable, hasThreads, ...process }: (typeof table)[number],
    usage: Usage,
    ports: number[] | null,
  ) => {
    const startedAt = Math.round(bootedAt + process.start * MS_PER_TICK);
    return Object.assign(process, usage, {
      boot: output.boot,
      startedAt,
      argv: output.argv(process.pid),
      ports,
    });
  };

  const { measure, context } = selectRelevant(
    table,
    withAgents(startingPoints, agents, table, ({ pid }) => output.argv(pid)),
  );
  return [
    ...context.map((process) => rowOf(process, UNMEASURED, null)),
    ...measure.flatMap((process) => {
      const status = output.text("status", process.pid);
      const usage = parseUsage(status, output.text("smaps_rollup", process.pid));
      const hasGone = status ? /^State:\s+[ZX]/.test(status) : output.argv(process.pid).length === 0;
      if (usage.rssBytes === null && hasGone) return [];
      return rowOf(process, usage, listeners && portsOf(() => output.openFiles(process.pid), listeners));
    }),
  ];
}
