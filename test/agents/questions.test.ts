import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { supervise } from "../support/client.ts";
import { test as base } from "../support/fixture.ts";
import { until } from "../support/sandbox.ts";
import { test } from "./fixture.ts";
import { steps } from "./prompting.ts";
import { AGENTS, prepareRigHome } from "./rig.ts";
import { furnishShells } from "./shells.ts";

describe.for(AGENTS.filter((agent) => agent === "claude" || agent === "codex"))("%s", (agent) => {
  // The agent writes that into its own settings, which the fixture `app` would take for our doing.
  base("is told to trust a folder by an option, and then has its prompt", async ({ box }) => {
    await prepareRigHome(box);
    const app = await supervise(box);
    const folder = join(box.write("home/unknown/file", ""), "..");
    await box.run("git", ["init", "-q", folder]);
    const { name } = await box.json("new", "--cwd", folder, "--prompt", "MOCK_ECHO trusted", "--", agent);
    const { ref: session, nodeId } = await until(() => app.status(name));
    const { questionId, options, asksPermission } = await until(async () => {
      const read = await app.call("turn.read", { session, nodeId, screen: true });
      return read.options.length > 0 && read;
    }, 60_000);
    const option = options.find((label) => /^(Yes|Trust)/.test(label));
    expect(asksPermission).toBe(false);
    await expect(app.call("turn.choose", { session, option, questionId: "another" })).rejects.toThrow(
      /changed/,
    );
    await app.call("turn.choose", { session, option, questionId });
    await expect
      .poll(() => app.status(name), { timeout: 60_000 })
      .toMatchObject({ gist: "mock-echo trusted" });
  });

  test("typed by hand, asks something that a window's reading does not approve for a script", async ({
    app,
    box,
  }) => {
    await furnishShells(box, agent, "");
    const { name, nodeId } = await app.call("node.create", {
      place: { projectId: app.projectId },
      command: ["zsh"],
    });
    const terminal = app.terminalOf(agent, nodeId);
    await terminal.shows(/❯/);
    await box.type(name, agent);
    await terminal.ready();
    await box.json("send", name, steps({ command: "touch first" }, { command: "touch second" }), "--wait");
    const session = app.status(terminal).ref;
    const read = () => app.call("turn.read", { session, nodeId });
    const { questionId } = await read();
    await expect(app.call("turn.choose", { session, option: "Yes", questionId })).rejects.toThrow();
    await terminal.press("Enter");
    await until(async () => (await read()).question?.includes("touch second"), 60_000);

    expect((await box.json("answer", name, "allow")).reason).toMatch(/have not read/);
    await expect(app.call("turn.answer", { session, answer: "allow", questionId })).rejects.toThrow(
      /changed/,
    );
    expect(existsSync(join(box.home, "project/second"))).toBe(false);
    await expect
      .poll(() => app.status(terminal))
      .toMatchObject({ gist: "touch second", task: expect.any(String) });
    expect(app.status(terminal).title).not.toBe("zsh 1");
  });
});
