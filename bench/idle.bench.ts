import { setTimeout as delay } from "node:timers/promises";
import { LONGEST_LULL_MS } from "../src/core/policy/lull.ts";
import { supervise } from "../test/support/client.ts";
import { MB, Sandbox } from "../test/support/sandbox.ts";
import { addNodes, BASELINE } from "./load.ts";
import { cpuMs, figure, median, target } from "./measure.ts";
import { pssBytes, sumOf, treeOf } from "./processes.ts";

const [FEW, MANY] = [10, 200];
/** Within 5 minutes of its last output, each screen is saved once more. */
const SETTLE_MS = 360_000;
const BUSY_MS = 90_000;

/** A supervisor with a window's client, and that many shells. */
async function open(box: Sandbox, count: number) {
  const { client, call, child } = await supervise(box);
  for (const topic of ["memory", "budgets"]) client.subscribe(topic, () => {});
  const [first] = await addNodes(box, call, count);
  return {
    pressEnter: () => box.type(first, ""),
    /** Of the supervisor and all that it runs. */
    total: (read: (pid: number) => number) => sumOf(treeOf(child.pid), read),
  };
}

export default async function (box: Sandbox) {
  const small = new Sandbox();
  box.onDispose(() => small.dispose());
  const [few, many] = [await open(small, FEW), await open(box, MANY)];
  const poller = box.spawn("sh", ["-c", `while :; do { ${BASELINE}; } >/dev/null; sleep 2; done`]);

  /** The percent of a core that each takes, and the median of what a further session adds to the supervisor. */
  async function during(ms: number, everyStep: () => unknown = () => {}) {
    const times = () => [many.total(cpuMs), cpuMs(poller.pid)];
    const [before, began, bytes] = [times(), performance.now(), [] as number[]];
    while (performance.now() - began < ms) {
      await Promise.all([everyStep(), delay(5000)]);
      bytes.push(many.total(pssBytes) - few.total(pssBytes));
    }
    const [ours, theirs] = times().map(
      (after, index) => (100 * (after - before[index])) / (performance.now() - began),
    );
    return { ours, theirs, sessionMb: median(bytes) / (MANY - FEW) / MB };
  }

  const settling = await during(SETTLE_MS);
  figure(
    "CPU in the 6 minutes after opening 200, against the baseline",
    settling.ours / settling.theirs,
    "×",
  );

  // As long as the watch ever rests, so that it cannot sample only outside.
  const idle = await during(LONGEST_LULL_MS);
  figure("CPU of ps plus tmux list-panes every 2 s", idle.theirs, "% of a core");
  figure("CPU of the supervisor with 200 idle sessions", idle.ours, "% of a core");
  target("the idle supervisor against that", idle.ours / idle.theirs, 0.25);
  target("the supervisor's memory for each live session", idle.sessionMb, 0.15, "MB");

  const busy = await during(BUSY_MS, () => Promise.all([few.pressEnter(), many.pressEnter()]));
  figure("CPU while one terminal is in use, against the baseline", busy.ours / busy.theirs, "×");
  figure("memory for each live session meanwhile", busy.sessionMb, "MB");
}
