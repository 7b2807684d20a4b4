import fc from "fast-check";
import { expect } from "vitest";
import { test } from "../support/fixture.ts";
import { describeWith } from "../support/programs.ts";
import { until } from "../support/sandbox.ts";
import { mayMount } from "../support/small-disk.ts";
import { ACTIONS, type Action, start } from "./actions.ts";
import { FAULTS } from "./faults.ts";
import { type Site, World } from "./world.ts";

const SEED = Number(process.env.MOORAGE_SOAK_SEED ?? 1);
const STEPS = Number(process.env.MOORAGE_SOAK_STEPS ?? 18);

function seeded(seed: number): (limit: number) => number {
  const numbers = fc.sample(fc.noBias(fc.nat()), { seed, numRuns: 30 * STEPS + 200 });
  return (limit) => numbers.pop() % limit;
}

async function step(world: World, site: Site, action: Action, fault: string): Promise<string> {
  const reply = await FAULTS[fault](world, site, action);
  await world.settle(action.targets);
  await action.conclude?.(reply.ok);
  await world.check();
  expect(world.window.seen.workspace.nodes, "nodes, with any that came back").toHaveLength(
    world.nodes.length,
  );
  return reply.ok ? "done" : reply.reason;
}

describeWith(["tmux", "sshd"], "the soak", () => {
  test(`harms nothing in ${STEPS} random steps with seed ${SEED}`, {
    timeout: (STEPS + 10) * 30_000,
  }, async ({ box, onTestFailed }) => {
    const world = new World(box, seeded(SEED));
    const story: string[] = [];
    onTestFailed(() => console.error(story.join("\n")));
    await world.begin();
    for (const site of world.sites)
      for (const kind of ["idle", "working", "job"] as const)
        expect(await step(world, site, start(world, site, kind), "no fault")).toBe("done");

    // Drawn without putting back, so that even a short run meets every fault.
    let faults: string[] = [];
    for (let count = 0; count < STEPS; count++) {
      if (faults.length === 0)
        faults = Object.keys(FAULTS).filter((name) => mayMount || name !== "the disk full");
      const [fault] = faults.splice(world.random(faults.length), 1);
      const site = fault.startsWith("SSH") ? world.sites[1] : world.pick(world.sites);
      const possible = Object.entries(ACTIONS).map(([name, plan]) => ({ name, action: plan(world, site) }));
      const { name, action } = world.pick(possible.filter((each) => each.action));
      story.push(`${count}: ${name} on ${site.socket}, with ${fault}`);
      story.push(`   ${await step(world, site, action, fault)}`);
    }

    // Chance alone may never bring the reaper to a session that it must spare.
    for (const site of world.sites) {
      for (const kind of ["idle", "working", "job", "draft", "building"] as const)
        expect(await step(world, site, start(world, site, kind), "no fault")).toBe("done");
      const idle = world.nodes.at(-5);
      await until(async () => {
        expect(await step(world, site, ACTIONS.reap(world, site), "no fault")).toBe("done");
        return idle.pid === null;
      });
      expect(await step(world, site, ACTIONS["all strays"](world, site), "no fault")).toBe("done");
    }
    await world.proveWhole();
    if (process.env.MOORAGE_SOAK_STEPS) console.log(story.join("\n"));
  });
});
