import { spawn } from "node:child_process";
import type { Socket } from "node:net";
import { isDeepStrictEqual } from "node:util";
import { formatDuration } from "../../protocol/format.ts";
import { codeOf } from "../../protocol/reply.ts";
import { isBusy } from "../support/pace.ts";
import { quote, type RunOptions, type RunResult, SCRIPT_SHELL } from "../support/programs.ts";
import { OpenShell } from "./open-shell.ts";

/** A fleet needs many at once every few seconds. */
const IDLE_MS = 30_000;
/** More are a series, such as saving every screen. */
const BURST = { programs: 12, withinMs: 500 };
/** A shell reads its script slowly, and cannot hold a NUL. */
const LONGEST_INPUT = 64 * 1024;
const MISSING = "moorage: no such program";

type Pooled = { shell: OpenShell; endGroup(): void; idling?: NodeJS.Timeout };

/** An open shell needs no second one to run a script, unless that asks for its own pid: in a subshell, `$$` is the parent's. */
function scriptFor(argv: string[], input: string | undefined): string {
  if (isDeepStrictEqual(argv, SCRIPT_SHELL) && input && !input.includes("$$")) return `eval ${quote(input)}`;
  return `set -- ${quote(...argv)}
command -v "$1" >/dev/null || { echo '${MISSING}' >&2; exit 127; }
${input === undefined ? 'exec "$@"' : `printf %s ${quote(input)} | exec "$@"`}`;
}

/**
 * Runs programs from small shells that stay open for a while. Forking a process of our size costs several times what a
 * call of tmux does, and holds up the event loop meanwhile, which counts when a fleet needs dozens a second.
 */
export class ProgramPool {
  readonly #environment: Record<string, string>;
  readonly #idleMs: number;
  readonly #idle = new Set<Pooled>();
  #askedAt: number[] = [];

  constructor(environment: Record<string, string>, idleMs = IDLE_MS) {
    this.#environment = environment;
    this.#idleMs = idleMs;
  }

  /** Asked before each program. A shell is worth opening only when many follow, and worth using for as long as it is open. */
  isWorthUsing(): boolean {
    const now = performance.now();
    this.#askedAt = [...this.#askedAt.filter((at) => now - at < BURST.withinMs), now];
    return this.#idle.size > 0 || this.#askedAt.length > BURST.programs || isBusy();
  }

  static canRun(argv: string[], { input = "" }: RunOptions): boolean {
    return input.length <= LONGEST_INPUT && ![...argv, input].some((text) => text.includes("\0"));
  }

  /** As `runProgram` does. */
  async run(argv: string[], { timeoutMs, input }: RunOptions): Promise<RunResult> {
    const [program = ""] = argv;
    const pooled = [...this.#idle].at(-1) ?? this.#open();
    const { shell } = pooled;
    this.#idle.delete(pooled);
    clearTimeout(pooled.idling);
    const timer = setTimeout(() => {
      pooled.endGroup();
      shell.close(`${program} did not answer within ${formatDuration(timeoutMs)}.`);
    }, timeoutMs);
    const { result } = await shell
      .run({ result: scriptFor(argv, input) })
      .catch((error) => {
        shell.close("Its answer could not be read.");
        throw error;
      })
      .finally(() => clearTimeout(timer));
    if (!shell.isClosed) this.#idle.add(pooled);
    pooled.idling = setTimeout(() => shell.close("It was idle."), this.#idleMs).unref();
    if (result.stderr.startsWith(MISSING))
      throw new Error(`${program} is not installed, or is not on the PATH.`);
    return result;
  }

  dispose(): void {
    for (const { shell } of this.#idle) shell.close("Moorage has stopped.");
  }

  /** In a session of its own, as every program that we run. While it runs one, that call's timer keeps us alive. */
  #open(): Pooled {
    const child = spawn("/bin/sh", ["-s"], { env: this.#environment, cwd: "/", detached: true });
    const shell = new OpenShell(child);
    child.on("error", (error) => shell.close(`A program could not run (${codeOf(error)}).`));
    child.on("exit", (_status, signal) =>
      shell.close(`A program could not run (${signal ?? "its shell exited"}).`),
    );
    child.stdin.on("error", () => {});
    for (const handle of [child, ...(child.stdio.slice(0, 3) as Socket[])]) handle.unref();
    // Until we have collected the shell, its pid is nobody else's, and so neither is its group.
    const endGroup = () => void (child.pid && !shell.isClosed && process.kill(-child.pid, "SIGKILL"));
    const pooled = { shell, endGroup };
    void shell.closed.then(() => this.#idle.delete(pooled));
    return pooled;
  }
}
