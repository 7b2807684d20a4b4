// A supervisor in a process of its own, whose clock moves by the milliseconds in each line of its input.
import { createInterface } from "node:readline";
import { openProfile } from "../../src/core/store/profile.ts";
import { Supervisor } from "../../src/core/supervisor/supervisor.ts";
import { systemClock } from "../../src/core/support/clock.ts";

let offsetMs = 0;
const clock = { ...systemClock, now: () => Date.now() + offsetMs };
await Supervisor.start({
  profile: openProfile(process.env),
  role: "resident",
  environment: process.env,
  clock,
});
console.log("ready");
for await (const line of createInterface(process.stdin)) {
  offsetMs += Number(line);
  console.log("moved");
}
process.exit();
