import { expect } from "vitest";
import { until } from "../support/sandbox.ts";
import { test } from "./fixture.ts";
import { AGENTS } from "./rig.ts";
import { furnishShells } from "./shells.ts";

test.for(AGENTS)(
  "%s, typed by hand, makes way for a queued one and comes back with its turn",
  async (agent, { box, app }) => {
    await furnishShells(box, "", "");
    const { nodeId } = await app.call("node.create", { place: { projectId: app.projectId } });
    const typed = app.terminalOf(agent, nodeId);
    await typed.shows(/❯/);
    await box.type(typed.name, agent);
    await typed.prompt("MOCK_RECALL typed", /mock-recall typed/);
    await app.call("profile.setSetting", { name: "budget.memory", value: "20M" });

    const cwd = `${box.home}/project`;
    const queued = await box.json("new", "--cwd", cwd, "--prompt", "MOCK_RECALL queued", "--", agent);
    expect(queued).toMatchObject({ ok: true, queued: true });
    await box.json("wait", queued.name);
    expect([app.status(typed).asleep, (await box.json("read", queued.name)).reply]).toEqual([
      true,
      "mock-recall queued.",
    ]);
    expect((await box.json("send", typed.name, "MOCK_RECALL again", "--wait")).reply).toBe(
      "mock-recall typed again.",
    );
    await until(() => app.status(queued).asleep);
  },
);
