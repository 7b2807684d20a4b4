import { monitorEventLoopDelay } from "node:perf_hooks";
import { setTimeout as delay } from "node:timers/promises";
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
  const ours = {
    watch: () => local.observer.observe(CHEAP),
    sweep: async () => JSON.stringify(await handlers["machine.sweep"](core, { machine: "local" })),
  };
  const beside = () => race({ baseline: () => box.run("sh", ["-c", BASELINE]), ...ours }, 31, 10);

  await addSessions(box, 0, 10, 41);
  const ten = await race(ours);
  await addSessions(box, 10, 100, 41);
  await fillTo(box, 500);
  const { sessions, breakdown } = JSON.parse(await ours.sweep());
  figure(
    `processes, with ${sessions.length} sessions holding ${Math.round(breakdown.sessionBytes / MB)} MB`,
    processCount(),
  );
  const few = await beside();
  figure("ps plus tmux list-panes", few.baseline, "ms");
  target("the panel's sweep, at 500 processes", few.sweep / few.baseline, 1);

  await fillTo(box, 2000);
  const ms = await beside();
  figure(`ps plus tmux list-panes, at ${processCount()} processes`, ms.baseline, "ms");
  target("the watch's sample", ms.watch / ms.baseline, 0.7);
  target("the panel's sweep, at 2000 processes", ms.sweep / ms.baseline, 1);
  if (onPath("smem")) {
    const { smem, sweep } = await race({ smem: () => box.run("smem", []), sweep: ours.sweep }, 3, 1);
    target("the panel's sweep against smem", sweep / smem, 0.1);
  } else console.log('  The comparison with smem is skipped: install the package "smem".');

  for (const name of ["watch", "sweep"] as const) {
    const longest = await holds(ours[name]);
    target(`event loop held by the ${name}: longest hold of a typical run`, median(longest), 5, "ms");
    figure(`event loop held by the ${name}: longest of all runs`, Math.max(...longest), "ms");
  }
  target("100 sessions against 10: the watch", few.watch / ten.watch, 10);
  target("100 sessions against 10: the sweep", few.sweep / ten.sweep, 10);
}
