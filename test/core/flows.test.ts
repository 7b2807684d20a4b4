import { expect, vi } from "vitest";
import { closeFinished } from "../../src/core/lifecycle/closing.ts";
import { superviseHere } from "../support/client.ts";
import { test } from "../support/fixture.ts";
import { describeWith } from "../support/programs.ts";
import { idleAgent, installStandIns, tell } from "../support/stand-ins.ts";

describeWith(["tmux"], "flows in the supervisor", () => {
  test("a free plan tells each outcome as it comes, judges each step again, and can be stopped", async ({
    box,
  }) => {
    installStandIns(box);
    const { client, call } = await superviseHere(box);
    await Promise.all(Array.from({ length: 5 }, () => idleAgent(box)));
    const { steps, expectedBytes, shortfall } = await call("free.plan", { machine: "local", bytes: 2 ** 40 });
    expect([steps.length, expectedBytes]).toEqual([5, steps.reduce((sum, { bytes }) => sum + bytes, 0)]);
    expect(shortfall).toMatch(/^Only \d+ MB of 1.0 TB/);
    await tell(box, steps[0].name, ["go on"]);

    const stop = new AbortController();
    const told = [];
    const onProgress = ({ outcomes }) => {
      told.push(...outcomes);
      stop.abort();
    };
    const { outcomes } = await client.call(
      "free.run",
      { machine: "local", steps },
      { signal: stop.signal, onProgress },
    );
    // The first was alone, and two more began as it ended.
    expect(outcomes.map(({ reply }) => reply.ok)).toEqual([false, true, true]);
    expect(outcomes[0].reply.reason).toMatch(/was not put to sleep. Its agent is working/);
    expect([told.length, told]).toEqual([3, expect.arrayContaining(outcomes)]);
    expect((await box.sessionNames()).sort()).toEqual(
      [steps[0], ...steps.slice(3)].map(({ name }) => name).sort(),
    );
  });

  test("turns that cannot be read fail a plan, and cancel no closing", async ({ box }) => {
    installStandIns(box);
    const { core, client, call } = await superviseHere(box);
    await tell(box, (await idleAgent(box)).name, ["go on"]);
    const [{ session }] = core.layout.nodes();
    await call("closing.run", { which: "all", sessions: [session] });

    vi.spyOn(core.machines.local.machine, "quickLook").mockRejectedValue(new Error("It is unreadable."));
    await expect(closeFinished(core)).rejects.toThrow("It is unreadable.");
    expect(core.finishing.runs()).toEqual([session.run]);
    const replies = [
      await client.call("free.plan", { machine: "local", bytes: 1 }),
      await client.call("reaper.verdicts", { machine: "local" }),
      await client.call("session.sleep", { session, force: true }),
    ];
    for (const reply of replies) expect(reply.reason).toContain("It is unreadable.");
  });

  test("nothing starts or wakes but through the gate", async ({ box }) => {
    installStandIns(box);
    const { core, client } = await superviseHere(box);
    const [asleep, ended] = [await idleAgent(box), await idleAgent(box)];
    await box.json("sleep", asleep.name);
    await box.json("kill", ended.name, "--yes");
    const [{ id: nodeId, projectId }] = core.layout.nodes();

    vi.spyOn(core.gate, "pass").mockRejectedValue(new Error("The gate is shut."));
    const replies = [
      await client.call("node.create", { place: { projectId } }),
      await client.call("node.wake", { nodeId }),
      await client.call("node.wakeAll", { nodeIds: [nodeId] }),
      await client.call("conversation.resume", { agent: "claude", id: asleep.id }),
      await client.call("conversation.resume", { agent: "claude", id: ended.id }),
    ];
    for (const reply of replies) expect(JSON.stringify(reply)).toContain("The gate is shut.");
    expect(await box.sessionNames()).toEqual([]);
  });
});
