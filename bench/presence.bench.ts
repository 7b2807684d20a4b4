import { setTimeout as delay } from "node:timers/promises";
import { supervise } from "../test/support/client.ts";
import type { Sandbox } from "../test/support/sandbox.ts";
import { addNodes, BASELINE } from "./load.ts";
import { cpuMs, figure, median, percentile, target, timed } from "./measure.ts";

const RUNS = 50;
const IDLE_SECONDS = 60;

export default async function (box: Sandbox) {
  box.program("aider", "read -r line");
  const { call, client, child } = await supervise(box);
  const names = await addNodes(box, call, 100);

  let onChange = (_sessions) => {};
  client.subscribe("sessions", (sessions) => onChange(sessions));
  const typeAndWait = (name: string, line: string, hasAgent: boolean) =>
    timed(
      () =>
        new Promise<void>((resolve) => {
          onChange = (sessions) =>
            Boolean(sessions.find((each) => each.name === name).agent) === hasAgent && resolve();
          void box.type(name, line);
        }),
    );
  const found: number[] = [];
  const cleared: number[] = [];
  for (const [run, name] of names.slice(0, RUNS).entries()) {
    // Spread evenly over a second, so that the runs meet the supervisor's timer at every phase.
    const phaseMs = ((run * 37) % RUNS) * (1000 / RUNS);
    await delay(phaseMs);
    found.push(await typeAndWait(name, "aider", true));
    await delay(phaseMs);
    cleared.push(await typeAndWait(name, "", false));
  }
  for (const [name, times] of Object.entries({ found, cleared })) {
    figure(`a typed agent is ${name}, among 100 sessions: median`, median(times), "ms");
    target(`a typed agent is ${name}: 95th percentile`, percentile(times, 0.95), 1000, "ms");
  }

  await addNodes(box, call, 100);
  await delay(20_000);
  const poller = box.spawn("sh", ["-c", `while :; do { ${BASELINE}; } >/dev/null; sleep 2; done`]);
  const before = cpuMs(child.pid);
  await delay(IDLE_SECONDS * 1000);
  const [ours, theirs] = [cpuMs(child.pid) - before, cpuMs(poller.pid)];
  figure("CPU of ps plus tmux list-panes every 2 s", theirs / IDLE_SECONDS / 10, "% of a core");
  figure("CPU of the supervisor with 200 idle sessions", ours / IDLE_SECONDS / 10, "% of a core");
  target("the idle supervisor against that", ours / theirs, 0.25);
}
