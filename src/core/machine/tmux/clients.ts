import type { Socket } from "../../../protocol/names.ts";
import { type Runner, runScript } from "../../support/programs.ts";
import { TMUX_TIMEOUT_MS, type TmuxCommand, tmuxArgv } from "../../tmux/command.ts";

/**
 * Succeeds if `$2` is still the program of the server with pid `$1`. Linux keeps a running program's file
 * even after it was deleted, but by then that pid may be a stranger's.
 */
const IS_ITS_PROGRAM = `{ case $2 in
  /proc/*) read -r name </proc/$1/comm && [ "$name" = "tmux: server" ];;
  *) kill -0 $1;;
esac && [ -x "$2" ]; } 2>/dev/null`;

/** Prints the installed version, and then that of the server's own program with its path, if it still runs. */
const FIND_PROGRAM = `
if [ -d /proc/$1 ]; then set -- $1 /proc/$1/exe
else set -- $1 "$(PATH=$PATH:/usr/sbin lsof -a -p $1 -d txt -Fn 2>/dev/null | sed -n 's/^n//p' | head -n 1)"; fi
tmux -V || exit
${IS_ITS_PROGRAM} && "$2" -V 2>/dev/null && printf '%s\\n' "$2"
exit 0`;

const RUN_PROGRAM = `if ${IS_ITS_PROGRAM}; then tmux=$2; else tmux=tmux; fi; shift 3; exec "$tmux" "$@"`;

/**
 * Which program talks to each of a machine's tmux servers. Two versions may not understand each other, so a
 * server that has outlived an upgrade is talked to through the program that it was started from.
 */
export class TmuxClients {
  readonly #machine: Runner;
  readonly #own = new Map<Socket, { serverPid: number; path: string }>();

  constructor(machine: Runner) {
    this.#machine = machine;
  }

  argv(socket: Socket, commands: TmuxCommand[], flags?: string[]): string[] {
    const own = this.#own.get(socket);
    const argv = tmuxArgv(socket, commands, flags);
    return own ? ["/bin/sh", "-c", RUN_PROGRAM, "tmux", String(own.serverPid), own.path, ...argv] : argv;
  }

  /** For a pane of that server to run. */
  programOf(socket: Socket): string {
    return this.#own.get(socket)?.path ?? "tmux";
  }

  usesOwnProgram(socket: Socket): boolean {
    return this.#own.has(socket);
  }

  noteServer(socket: Socket, serverPid: number | null): void {
    if (this.#own.get(socket)?.serverPid !== serverPid) this.#own.delete(socket);
  }

  /** `taken`: from now on that program is used. `unchanged`: it was already, or it is of the installed version. */
  async seekOwnProgram(socket: Socket, serverPid: number): Promise<"taken" | "unchanged" | "gone"> {
    const output = await runScript(this.#machine, FIND_PROGRAM, [String(serverPid)], TMUX_TIMEOUT_MS);
    const [installed, version, path] = output.split("\n");
    const wasUsed = this.#own.get(socket)?.serverPid === serverPid;
    this.#own.delete(socket);
    if (!path) return "gone";
    // Each names itself after the file that was run.
    if (version?.split(" ").at(-1) === installed?.split(" ").at(-1)) return "unchanged";
    this.#own.set(socket, { serverPid, path });
    return wasUsed ? "unchanged" : "taken";
  }
}
