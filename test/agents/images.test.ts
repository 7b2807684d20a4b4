import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { newSandbox } from "../e2e/app.ts";
import { enter, goTo } from "../e2e/screen.ts";
import { connect } from "../support/client.ts";
import { copyImage, pixelsOf } from "../support/image.ts";
import { mayIsolate, NEEDS_ISOLATION } from "../support/namespace.ts";
import { until } from "../support/sandbox.ts";
import { REMOTE, startSshd } from "../support/sshd.ts";
import { describeIn, launchElectron } from "../support/windows.ts";
import { AGENTS, AgentTerminal, prepareRigHome } from "./rig.ts";
import { furnishShells, SHELL_PROMPT } from "./shells.ts";

describeIn("electron", "an image that is pasted at an agent on a server", () => {
  // The others are given the path as text, and read it with a tool.
  test.for(AGENTS.filter((agent) => ["claude", "codex"].includes(agent)))(
    "reaches the model of %s",
    async (agent, { skip }) => {
      skip(!mayIsolate, NEEDS_ISOLATION);
      const box = newSandbox();
      const { far, machine, namespace } = await startSshd(box, { isolated: true });
      const folder = await prepareRigHome(far, namespace.enter);
      await furnishShells(far, agent, "");
      const { electron, page } = await launchElectron(box);
      const window = await connect(box);
      await window.call("machine.find", { destination: "far" });
      const { name } = await window.call("node.create", {
        place: { machine, folder },
        title: "on the server",
      });
      const terminal = new AgentTerminal(far, agent, name, REMOTE);
      await terminal.shows(SHELL_PROMPT);
      await enter(await goTo(page, "on the server"), agent);
      await terminal.ready();
      await until(() => window.status(name).agent);

      const pasted = [];
      for (const key of ["Control+V", "Control+Shift+V"]) {
        pasted.push(await copyImage(electron));
        await page.keyboard.press(key);
        await terminal.shows(new RegExp(`Image #${pasted.length}`));
      }
      await terminal.say("MOCK_PLAIN");
      await terminal.shows(/mock-\w+-done/);
      const seen = readFileSync(join(far.root, "model.log"), "utf8").match(/(?<=^saw ).*/gm) ?? [];
      const received = await Promise.all(
        [...new Set(seen)].map((png) => pixelsOf(electron, Buffer.from(png, "base64"))),
      );
      expect(received.map((pixels) => pasted.indexOf(pixels))).toEqual([0, 1]);
    },
  );
});
