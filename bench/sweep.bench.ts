import { monitorEventLoopDelay } from "node:perf_hooks";
import { setTimeout as delay } from "node:timers/promises";
import { describeMachine, describeSessions } from "../src/core/policy/sweep.ts";
import { CHEAP } from "../src/core/sessions/observer.ts";
import { openProfile } from "../src/core/store/profile.ts";
import { handlers } from "../src/core/supervisor/operations/machine.ts";
import { Supervisor } from "../src/core/supervisor/supervisor.ts";
import { onPath } from "../test/support/on-path.ts";
import { MB, type Sandbox } from "../test/support/sandbox.ts";
import { addSessions, BASELINE, fillTo, processCount } from "./load.ts";
import { figure, median, race, target } from "./measure.ts";

/** The longest that a 1 ms timer was late during each of 21 runs. */
async function holds(work: () => Promise<unknown>): Promise<number[]> {
  const longest: number[] = [];
  for (let run = 0; run < 21; run++) {
    const histogram = monitorEventLoopDelay({ resolution: 1 });
    histogram.enable();
    await delay(5);
    await work();
    await delay(2);
    histogram.disable();
    longest.push(histogram.max / 1e6 - 1);
  }
  return longest;
}

export default async function (box: Sandbox) {
  const supervisor = await Supervisor.start({
    profile: openProfile(box.env),
    role: "command",
    environment: box.env,
  });
  box.onDispose(() => supervisor.stop());
  const { core } = supervisor;
  const { local } = core.machines;
  const sweepWith = (depth) => async () => {
    const view = await core.reader.read(local, depth);
    return JSON.stringify({
      sessions: describeSessions(view, Date.now()),
      ...describeMachine(view, { ok: true, surveyed: [] }, Date.now()),
    });
  };
  const ours = {
    watch: () => local.observer.observe(CHEAP),
    sweep: sweepWith("beforeKill"),
    ports: async () => JSON.stringify(await handlers["machine.sweep"](core, { machine: "local" })),
  };

  await addSessions(box, 0, 10, 41);
  await fillTo(box, 2000 - 90 * 4);
  const ten = await race(ours);
  await addSessions(box, 10, 100, 41);
  const { sessions, breakdown } = JSON.parse(await ours.sweep());
  figure(
    `processes, with ${sessions.length} sessions holding ${Math.round(breakdown.sessionBytes / MB)} MB`,
    processCount(),
  );

  const ms = await race({ baseline: () => box.run("sh", ["-c", BASELINE]), ...ours }, 31, 10);
  figure("ps plus tmux list-panes", ms.baseline, "ms");
  target("the watch's sample", ms.watch / ms.baseline, 0.7);
  target("the panel's sweep", ms.sweep / ms.baseline, 1.5);
  figure("the panel's sweep with ports", ms.ports / ms.baseline, "×");
  if (onPath("smem")) {
    const beside = await race({ smem: () => box.run("smem", []), sweep: ours.sweep }, 3, 1);
    target("the panel's sweep against smem", beside.sweep / beside.smem, 0.1);
  } else console.log('  The comparison with smem is skipped: install the package "smem".');

  for (const name of ["watch", "ports"] as const) {
    const longest = await holds(ours[name]);
    const label = name === "watch" ? "the watch" : "the sweep";
    target(`event loop held by ${label}: longest hold of a typical run`, median(longest), 5, "ms");
    figure(`event loop held by ${label}: longest of all runs`, Math.max(...longest), "ms");
  }
  target("100 sessions against 10: the watch", ms.watch / ten.watch, 10);
  target("100 sessions against 10: the sweep", ms.sweep / ten.sweep, 10);
}
