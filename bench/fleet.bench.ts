import { writeFileSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { MB, type Sandbox } from "../test/support/sandbox.ts";
import { BareScript } from "./fleet/bare.ts";
import { runBudgeted } from "./fleet/budgeted.ts";
import { drawChart } from "./fleet/chart.ts";
import { crewOf, inFreshHome, KINDS, SIZE, TURNS } from "./fleet/crew.ts";
import { amongNodes } from "./fleet/many-nodes.ts";
import { metered, paneReader, type Reading } from "./fleet/meter.ts";
import { figure, median, percentile, target, timed } from "./measure.ts";

/** Of each kind. All 200 awake would not fit the machines that this is for. */
const SAMPLE = 3;
/** Long enough for the agents to have collected the garbage of their start. */
const REST_MS = 120_000;
/** The share of all awake that the budget is set to, which leaves the tenth by which it may be overshot. */
const SHARE = 0.1 / 1.1;
const KILLS = 5;
const ROUNDS = 15;

const { MOORAGE_FLEET_PARTS = "plain bare kills nodes", MOORAGE_FLEET_CHART } = process.env;
const isWanted = (part: string) => MOORAGE_FLEET_PARTS.split(" ").includes(part);

const mean = (values: number[]) => values.reduce((sum, value) => sum + value, 0) / values.length;
const p99 = (readings: Reading[]) =>
  percentile(
    readings.map(({ bytes }) => bytes),
    0.99,
  );

/** What 200 would hold that stay awake and idle after their two turns, with no Moorage. */
async function measureAllAwake(box: Sandbox, folder: string): Promise<number> {
  const [script, sample] = [new BareScript(box, folder), crewOf(SAMPLE * KINDS.length)];
  for (const member of sample) {
    await script.start(member);
    for (const turn of TURNS) await script.prompt(member, turn);
  }
  await delay(REST_MS);
  const panes = paneReader(box)();
  const sizes = await Promise.all(sample.map(async (member) => panes.get(await script.pidOf(member))));
  const ofKind = (kind: string) => mean(sizes.filter((_, index) => sample[index].kind === kind));
  for (const kind of KINDS)
    figure(`one ${kind}, idle after two turns: the mean of ${SAMPLE}`, ofKind(kind) / MB, "MB");
  return crewOf(200).reduce((sum, { kind }) => sum + ofKind(kind), 0);
}

async function compareNodeCounts(outer: Sandbox): Promise<void> {
  const times = { sleep: [[], []], wake: [[], []] };
  await inFreshHome(outer, (fewBox, fewFolder) =>
    inFreshHome(outer, async (manyBox, manyFolder) => {
      const profiles = [
        await amongNodes(fewBox, fewFolder, 200),
        await amongNodes(manyBox, manyFolder, 2000),
      ];
      for (let round = 0; round < ROUNDS; round++)
        for (const [index, profile] of profiles.entries())
          for (const step of ["wake", "sleep"] as const) {
            await delay(3000);
            times[step][index].push(await timed(profile[step]));
          }
    }),
  );
  for (const [step, [few, many]] of Object.entries(times)) {
    figure(`one ${step} among 200 nodes`, median(few), "ms");
    target(`one ${step} among 2,000 nodes, against that`, median(many) / median(few), 1.25);
  }
}

export default async function (outer: Sandbox) {
  if (isWanted("nodes")) await compareNodeCounts(outer);
  if (!isWanted("plain") && !isWanted("kills")) return;
  const crew = crewOf(SIZE);
  const allAwakeBytes = await inFreshHome(outer, measureAllAwake);
  const budgetBytes = SHARE * allAwakeBytes;
  figure("all 200 awake, from that sample", allAwakeBytes / MB, "MB");
  figure("the budget", budgetBytes / MB, "MB");

  async function runFleet(name: string, kills: number) {
    const run = await inFreshHome(outer, (box, folder) => runBudgeted(box, folder, crew, budgetBytes, kills));
    for (const line of run.wrong) console.log(`  ${line}`);
    figure(`${name}: total time`, run.ms / 1000, "s");
    figure(`${name}: the supervisor's CPU time`, run.supervisorMs / 1000, "s");
    figure(`${name}: the sessions' memory at the 99th percentile`, p99(run.readings) / MB, "MB");
    target(`${name}: that against all 200 awake`, p99(run.readings) / allAwakeBytes, 0.1);
    target(`${name}: that against the budget`, p99(run.readings) / budgetBytes, 1.1);
    target(`${name}: of ${SIZE * TURNS.length} answers, not their own or not once`, run.wrong.length, 0, "");
    if (run.killed < kills) throw new Error(`The supervisor was killed only ${run.killed} times.`);
    return run;
  }

  if (isWanted("plain")) {
    const { readings, ms } = await runFleet(`${SIZE} agents`, 0);
    if (MOORAGE_FLEET_CHART)
      writeFileSync(MOORAGE_FLEET_CHART, drawChart({ readings, size: SIZE, allAwakeBytes, budgetBytes }));
    const atOnce = Math.ceil(mean(readings.map(({ panes }) => panes)));
    figure("awake at once: the mean, rounded up", atOnce);
    if (isWanted("bare")) {
      const bare = await inFreshHome(outer, (box, folder) =>
        metered(box, () => new BareScript(box, folder).run(crew, atOnce)),
      );
      figure("a bare script, with as many at once: total time", bare.ms / 1000, "s");
      figure("a bare script: the sessions' memory at the 99th percentile", p99(bare.readings) / MB, "MB");
      target("total time against the bare script", ms / bare.ms, 1.25);
    }
  }
  if (isWanted("kills")) await runFleet(`with ${KILLS} kills`, KILLS);
}
