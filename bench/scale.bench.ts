import { closeSync, openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { openProfile } from "../src/core/store/profile.ts";
import { Supervisor } from "../src/core/supervisor/supervisor.ts";
import { exactName, tmuxArgv } from "../src/core/tmux/command.ts";
import { RUN_VARIABLE, stampCommands } from "../src/core/tmux/stamp.ts";
import { supervise } from "../test/support/client.ts";
import { isRunning, MB, type Sandbox, until } from "../test/support/sandbox.ts";
import { addNodes, BASELINE, processCount } from "./load.ts";
import { cpuMs, figure, median, race, target, timed } from "./measure.ts";

const SESSIONS = 1000;
/** With the shell that starts them, twenty processes a session. */
const SLEEPERS = 19;
const PROCESSES = SESSIONS * (SLEEPERS + 1);
/** The four sessions that are started as a user would start them have one each. */
const LAUNCHERS = 4;

const kernel = (name: string) => Number(readFileSync(`/proc/sys/kernel/${name}`, "utf8"));

/** Why this machine must not be asked to hold them, if so. */
function shortage(availableBytes: number): string | null {
  const pids = Math.min(kernel("pid_max"), kernel("threads-max"));
  if (pids < 1.5 * PROCESSES + processCount()) return `room for only ${pids} processes`;
  if (kernel("pty/max") - kernel("pty/nr") < 2 * SESSIONS) return "too few free ptys";
  return availableBytes < PROCESSES * 0.4 * MB ? "less than 8 GB available" : null;
}

/** Nodes with stamped sessions, made twenty to a call: a thousand real starts would take minutes. */
async function addInBulk(box: Sandbox, count: number, command: string[]): Promise<void> {
  const supervisor = await Supervisor.start({
    profile: openProfile(box.env),
    role: "command",
    environment: box.env,
  });
  const { core } = supervisor;
  const [project] = core.layout.projects();
  const startOne = () => {
    const node = core.runs.begin(core.starts.draft(project, { folder: box.home }));
    const { name, run } = node.session;
    return [
      ["new-session", "-d", "-s", name, "-c", box.home, "env", `${RUN_VARIABLE}=${run}`, ...command],
      ...stampCommands(exactName(name), core.runs.stampOf(node)),
    ];
  };
  for (let left = count; left > 0; left -= 20) {
    const [tmux, ...args] = tmuxArgv(
      "node-terminal",
      Array.from({ length: Math.min(left, 20) }, startOne).flat(),
    );
    const { status, stderr } = await box.run(tmux, args);
    if (status !== 0) throw new Error(stderr);
  }
  supervisor.stop();
}

export default async function (box: Sandbox) {
  const lacking = shortage((await box.json("ls")).memory.availableBytes);
  if (lacking) return console.log(`  Skipped: this machine has ${lacking}.`);

  // The sessions fork only once the gate is open, so that the machine is crowded for as short a time as may be.
  await box.run("mkfifo", ["gate"]);
  const command = ["nice", "-n", "19", "sh", "-c", `: <gate; ${"sleep 3600 & ".repeat(SLEEPERS)}wait`];
  await box.json("new", "--", ...command);
  await addInBulk(box, SESSIONS - 4, command);
  const gate = openSync(join(box.home, "gate"), "r+");
  box.onDispose(() => closeSync(gate));
  await until(() => processCount() > PROCESSES - 60, 180_000);

  const { call, sweep, view, seen, child } = await supervise(box);
  let failures = 0;
  const sweeps = async () => (await sweep().catch(() => void failures++)) !== undefined;
  figure("the first sweep of a new supervisor", await timed(() => until(sweeps, 120_000)), "ms");
  target("sweeps that failed before it", failures, 0, "");
  figure("starting one of the last three", (await timed(() => addNodes(box, call, 3, command))) / 3, "ms");

  const members = (sessions) => sessions.flatMap(({ processes }) => processes.map(({ pid }) => pid));
  await until(async () => members((await sweep()).sessions).length >= PROCESSES + LAUNCHERS, 60_000);
  const { sessions } = await box.json("ls");
  const measured = sessions.filter(({ memoryBytes, claim }) => memoryBytes > 0 && claim === "node");
  figure("processes on the machine", processCount());
  target("sessions that ls did not claim and measure", SESSIONS - measured.length, 0, "");
  target(
    "processes that ls left out or added",
    Math.abs(PROCESSES + LAUNCHERS - new Set(members(sessions)).size),
    0,
    "",
  );

  const ms = await race(
    {
      "ps plus tmux list-panes": () => box.run("sh", ["-c", BASELINE]),
      "the panel's sweep": sweep,
      "moorage ls": () => box.json("ls"),
      "moorage status": () => box.json("status"),
      "moorage reap --dry-run": () => box.json("reap", "--dry-run"),
    },
    3,
    0,
  );
  for (const [name, each] of Object.entries(ms)) figure(name, each, "ms");

  const terminal = await view(seen.workspace.nodes[0].id);
  const echoes: number[] = [];
  const [cpuBefore, began] = [cpuMs(child.pid), performance.now()];
  // Long enough to take in a sample of the watch.
  while (performance.now() - began < 16_000) {
    const word = `key${echoes.length}.`;
    terminal.output = "";
    // Ctrl+U first: nothing reads this terminal, and once its input is full it echoes no more.
    terminal.write(`\x15${word}`);
    echoes.push(await timed(() => until(() => terminal.output.includes(word))));
  }
  figure("an echo, looked for every 25 ms: median", median(echoes), "ms");
  figure("an echo: longest in 16 s", Math.max(...echoes), "ms");
  figure("the supervisor's share of a core meanwhile", (cpuMs(child.pid) - cpuBefore) / 160, "%");
  const [, rss] = /VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, "utf8"));
  figure("the supervisor's resident memory", Number(rss) / 1024, "MB");

  const [victim, ...others] = sessions;
  figure("moorage kill", await timed(() => box.json("kill", victim.name, "--yes")), "ms");
  target("members that outlived it", members([victim]).filter(isRunning).length, 0, "");
  target("others that it took", members(others).filter((pid) => !isRunning(pid)).length, 0, "");
}
