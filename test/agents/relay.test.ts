import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { supervise } from "../support/client.ts";
import { test } from "../support/fixture.ts";
import { connectRelay, startRelayHost } from "../support/relay.ts";
import { Sandbox, until } from "../support/sandbox.ts";
import { steps } from "./prompting.ts";
import { AGENTS, AgentTerminal, FRAME, prepareRigHome, sleepWhenIdle } from "./rig.ts";
import { furnishShells } from "./shells.ts";

test.for(AGENTS.filter((agent) => agent === "claude" || agent === "codex"))(
  "%s, typed by hand in a relay tab, is answered by its owner alone, and works on while the link is cut",
  async (agent, { box }) => {
    const far = new Sandbox();
    box.onDispose(() => far.dispose());
    const folder = await prepareRigHome(far);
    await furnishShells(far, agent, "");
    const { share, wire } = await startRelayHost(box, { far });
    await supervise(box);
    const tab = await connectRelay(box, "far", far);
    const { name, nodeId, projectId } = await tab.call("node.create", {
      place: { machine: "local", folder },
      frame: FRAME,
    });
    const terminal = new AgentTerminal(far, agent, name);
    const view = await tab.view(nodeId, { cols: 130, rows: 50 });
    await terminal.shows(/❯/);
    view.write(`${agent}\r`);
    await terminal.ready();
    view.detach();

    await share("eye", "--view", "--project", projectId);
    const as = (relay: string, command: string, ...words: string[]) =>
      box.json(command, name, ...words, "--relay", relay);
    const viewer = await connectRelay(box, "eye", far);
    const watched = { output: "" };
    viewer.client.attach(
      nodeId,
      { cols: 80, rows: 24 },
      {
        output(data, parsed) {
          watched.output += data;
          parsed();
        },
        closed() {},
      },
    );
    expect((await as("far", "send", steps({ command: "touch approved" }), "--wait")).outcome).toBe(
      "needs-you",
    );
    expect((await as("eye", "read")).question).toContain("touch approved");
    await until(() => watched.output.includes("approved"));
    expect((await as("eye", "answer", "allow")).reason).toContain("a viewer cannot");
    expect([existsSync(join(folder, "approved")), tab.status(name).unread?.kind]).toEqual([
      false,
      "needs-you",
    ]);
    expect(await as("far", "answer", "allow")).toMatchObject({ ok: true });
    await as("far", "wait");
    expect(existsSync(join(folder, "approved"))).toBe(true);

    await sleepWhenIdle(tab, name);
    expect(await as("far", "send", "MOCK_ECHO while away")).toMatchObject({ queued: true });
    wire.down();
    await far.json("wait", name);
    wire.up();
    expect((await as("far", "read")).reply).toBe("mock-echo while away");
  },
);
