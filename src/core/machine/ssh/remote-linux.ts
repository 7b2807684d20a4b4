import { indexBy } from "../../../protocol/collections.ts";
import type { Memory } from "../../../protocol/memory.ts";
import { SOCKETS } from "../../../protocol/places.ts";
import { outputOf } from "../../support/programs.ts";
import { readLinuxMemory } from "../linux/memory.ts";
import { effortOf, parseUnixListeners, type Stat } from "../linux/parse.ts";
import { inodesOf, socketsOf, UNIX_PEERS_ARGV } from "../linux/sockets.ts";
import { pickVariables } from "../markers.ts";
import type { StartingPoints } from "../relevance.ts";
import type { Lane } from "./master.ts";
import { ProcOutput, tableOf } from "./proc-output.ts";
import { MEMORY_SCRIPT, oddRoot, SAME_PROCESS, tableScript, toolsIn } from "./proc-scripts.ts";
import type { Probe, RemoteSystem, RunProbe } from "./system.ts";

function procProbe<Result, Given = void>(
  script: (root: string) => string,
  read: (output: ProcOutput, given: Given) => Result,
): Probe<Result, "proc", Given> {
  const root = oddRoot();
  return {
    sections: { proc: script(root) },
    read: ({ proc }, given) => read(new ProcOutput(root, proc), given),
  };
}

const withTools = (script: string) => (root: string) => `${toolsIn(root)}\n${script}\nexit 0`;

function statsOf(output: ProcOutput, pids: number[]): Stat[] {
  const wanted = new Set(pids);
  return output.stats().filter(({ pid }) => wanted.has(pid));
}

const memory: Probe<Memory, "memory"> = {
  sections: { memory: MEMORY_SCRIPT },
  read(answers) {
    const lines = outputOf("Reading /proc", answers.memory).split("\n");
    const textOf = (path: string) =>
      lines
        .flatMap((line) => (line.startsWith(`${path}:`) ? `${line.slice(path.length + 1)}\n` : []))
        .join("");
    return readLinuxMemory("/proc", async (path) => textOf(path));
  },
};

/** Linux over SSH, through the same parsers as Linux here. */
export function remoteLinux(run: RunProbe): RemoteSystem {
  const ask = <Result>(lane: Lane, script: string, read: (output: ProcOutput) => Result) =>
    run(lane, procProbe(withTools(script), read));

  return {
    sweepTimeoutMs: 30_000,
    memory,
    table: (request) =>
      procProbe(
        (root) => tableScript(root, request),
        (output, startingPoints: StartingPoints) => tableOf(output, startingPoints, request.agents),
      ),
    processStates: (pids) =>
      procProbe(withTools(`lines stat '' ${pids.join(" ")}`), (output) =>
        indexBy(statsOf(output, pids), ({ pid }) => pid),
      ),
    socketClue: `grep -E ' 00010000 .*/(${SOCKETS.join("|")})$' /proc/net/unix`,
    sameProcess: SAME_PROCESS,
    startWord: String,

    identify: (pids) =>
      ask("sweep", `lines stat '' ${pids.join(" ")}`, (output) =>
        statsOf(output, pids).map(({ pid, start, cpuMs }) => ({ boot: output.boot, pid, start, cpuMs })),
      ),

    inspect(pids, variables) {
      const script = `set -- ${pids.join(" ")}
variables '${variables.join("|") || "="}' "$@"; descriptors ' -> ' "$@"
for pid; do printf '%s/cwd:%s\\n' $pid "$(readlink $pid/cwd 2>/dev/null | tr '\\n' '\\001')"; done
for pid; do printf '%s/input:%s\\n' $pid "$(readlink $pid/fd/0 2>/dev/null | head -n 1)"; done
lines stat '' "$@"`;
      return ask("command", script, (output) =>
        statsOf(output.expect("environ", "fd/"), pids).map(({ pid }) => ({
          pid,
          folder: output.text("cwd", pid).slice(0, -2).replaceAll("\x01", "\n") || null,
          variables: pickVariables(variables, output.variables(pid)),
          openFiles: output.openFiles(pid) ?? [],
          input: output.text("input", pid).slice(0, -1) || null,
        })),
      );
    },

    efforts: (pids) =>
      ask("sweep", `lines stat '' ${pids.join(" ")}; lines io '' ${pids.join(" ")}`, (output) =>
        statsOf(output, pids).map((stat) => effortOf(output.boot, stat, output.text("io", stat.pid))),
      ),

    sockets(pids) {
      const script = `descriptors ' socket:' ${pids.join(" ")}
cat net/tcp net/tcp6 2>/dev/null | grep -E ' (0A|01) ' | sed 's|^|0/tcp:|'; sed 's|^|0/unix:|' net/unix
${UNIX_PEERS_ARGV.join(" ")} 2>/dev/null | tr -s ' ' | sed 's|^|0/peers:|'`;
      return ask("sweep", script, (output) =>
        socketsOf(
          pids.map((pid) => [pid, inodesOf(output.expect("fd/").openFiles(pid) ?? [])]),
          { tcp: output.text("tcp"), unix: output.text("unix"), peers: output.text("peers") },
        ),
      );
    },

    commandLines: () =>
      ask("command", `set -- [0-9]*; lines stat '' "$@"; echo; whole cmdline "$@"`, (output) =>
        output
          .expect("cmdline")
          .stats()
          .map(({ pid, name }) => ({ pid, name, argv: output.argv(pid) })),
      ),

    async hiddenServer(socketPath, listening) {
      if (!listening.includes(`${socketPath}\n`)) return null;
      const script = `sed 's|^|0/unix:|' net/unix
set -- $(lines comm '^tmux: server$' [0-9]* | sed 's|/.*||')
descriptors ' socket:' "$@"; lines stat '' "$@"`;
      return ask("sweep", script, (output) => {
        const sockets = parseUnixListeners(output.text("unix"), socketPath).map(
          (inode) => `socket:[${inode}]`,
        );
        const server = output
          .expect("fd/")
          .stats()
          .find(
            ({ pid, name }) =>
              name === "tmux: server" && output.openFiles(pid)?.some((file) => sockets.includes(file)),
          );
        return server ? { boot: output.boot, pid: server.pid, start: server.start } : null;
      });
    },
  };
}
