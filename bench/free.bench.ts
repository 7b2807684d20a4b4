import { supervise } from "../test/support/client.ts";
import { isRunning, MB, type Sandbox } from "../test/support/sandbox.ts";
import { idleAgent, installStandIns, tell } from "../test/support/stand-ins.ts";
import { availableBytes } from "./kernel.ts";
import { figure, target } from "./measure.ts";

export default async function (box: Sandbox) {
  installStandIns(box);
  const { sweep } = await supervise(box);
  for (let count = 0; count < 12; count++) {
    const { name } = await idleAgent(box, "claude", "--hold", "200");
    await tell(box, name, ["helper", "helper", "hello", "done"]);
  }
  const { sessions } = await sweep();
  await box.json("free", "2.2G", "--dry-run");

  const before = availableBytes();
  const { steps, expectedBytes } = await box.json("free", "2.2G", "--yes");
  const gainedBytes = availableBytes() - before;

  const members = sessions
    .filter(({ name }) => steps.some((step) => step.name === name))
    .flatMap(({ processes }) => processes);
  figure(`forecast for ${steps.length} agents`, expectedBytes / MB, "MB");
  figure("gained, by the kernel's counters", gainedBytes / MB, "MB");
  target("the forecast's error", Math.abs(100 * (expectedBytes / gainedBytes - 1)), 5, "%");
  target(`members left of ${members.length}`, members.filter(({ pid }) => isRunning(pid)).length, 0, "");
}
