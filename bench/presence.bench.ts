import { setTimeout as delay } from "node:timers/promises";
import { supervise } from "../test/support/client.ts";
import type { Sandbox } from "../test/support/sandbox.ts";
import { addNodes } from "./load.ts";
import { figure, median, percentile, target, timed } from "./measure.ts";

const RUNS = 50;
/** By then a pane rests, and the watch has to notice that it stirs. */
const QUIET_MS = 16_000;

export default async function (box: Sandbox) {
  box.program("aider", "read -r line");
  const { call, client } = await supervise(box);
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
  async function inEach(line: string, hasAgent: boolean): Promise<number[]> {
    const times: number[] = [];
    await delay(QUIET_MS);
    for (const [run, name] of names.slice(0, RUNS).entries()) {
      // Spread evenly over a second, so that the runs meet the supervisor's timer at every phase.
      await delay(((run * 37) % RUNS) * (1000 / RUNS));
      times.push(await typeAndWait(name, line, hasAgent));
    }
    return times;
  }
  const [found, cleared] = [await inEach("aider", true), await inEach("", false)];
  for (const [name, times] of Object.entries({ found, cleared })) {
    figure(`a typed agent is ${name}, among 100 sessions: median`, median(times), "ms");
    target(`a typed agent is ${name}: 95th percentile`, percentile(times, 0.95), 1000, "ms");
  }
}
