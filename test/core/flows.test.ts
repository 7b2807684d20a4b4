import { expect, vi } from "vitest";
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
    await Promise.all(Array.from({ length: 12 }, () => idleAgent(box)));
    const { steps, expectedBytes, shortfall } = await call("free.plan", { machine: "local", bytes: 2 ** 40 });
    expect([steps.length, expectedBytes]).toEqual([12, steps.reduce((sum, { bytes }) => sum + bytes, 0)]);
    expect(shortfall).toMatch(/^Only \d+ MB of 1.0 TB/);
    await tell(box, steps[0].name, ["go on"]);

    const stop = new AbortController();
    const told = [];
    const onProgress = ({ outcomes }) => told.push(...outcomes);
    const running = client.call("free.run", { machine: "local", steps }, { signal: stop.signal, onProgress });
    stop.abort();
    const { outcomes } = await running;
    expect(outcomes).toHaveLength(8);
    expect(outcomes[0].reply.reason).toMatch(/was not put to sleep. Its agent is working/);
    expect([told.length, told]).toEqual([8, expect.arrayContaining(outcomes)]);
    expect((await box.sessionNames()).sort()).toEqual(
      [steps[0], ...steps.slice(8)].map(({ name }) => name).sort(),
    );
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
