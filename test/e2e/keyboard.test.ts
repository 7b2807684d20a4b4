import { expect, test } from "vitest";
import { connect } from "../support/client.ts";
import { describeIn, EDITIONS } from "../support/windows.ts";
import { startApp } from "./app.ts";
import {
  button,
  enter,
  eventually,
  keyboardIn,
  linesOf,
  nodes,
  nodeTitled,
  placeOf,
  promptIn,
  runCommand,
} from "./screen.ts";

for (const edition of EDITIONS) {
  describeIn(edition, "the keyboard", () => {
    test("is with a new terminal from the first key, and with the last used one after a tab or an ending", async () => {
      const { page, sandbox } = await startApp(edition);
      const titled = (number: number) => nodeTitled(page, `Terminal ${number}`);
      await promptIn(titled(1));
      await keyboardIn(titled(1));
      const [first] = await sandbox.sessionNames();

      const ways = [
        () => page.keyboard.press("Control+Shift+T"),
        () => button(page, /^New terminal/).click(),
        () => runCommand(page, "New terminal"),
      ];
      for (const [index, start] of ways.entries()) {
        await start();
        await page.keyboard.type("echo helo");
        await page.keyboard.press("Backspace");
        await page.keyboard.type(`lo $((${index} + 40))\n`, { delay: 15 });
        await eventually(() => linesOf(titled(index + 2))).toContain(`hello ${index + 40}`);
      }
      expect((await sandbox.screen(first)).trim()).toBe("$");
      expect(await sandbox.sessionNames()).toHaveLength(4);

      const core = await connect(sandbox);
      await core.call("project.create", { name: "other", machine: "local", folder: sandbox.root });
      await button(page, "other").click();
      await page.getByText("No terminals here yet").waitFor();
      await button(page, "Home").click();
      await keyboardIn(titled(4));
      await button(page, "Home").click();
      await keyboardIn(titled(4));

      await page.keyboard.press("Control+Shift+W");
      await titled(4).waitFor({ state: "detached" });
      await keyboardIn(titled(3));
    });

    test("Shift+Enter is a new line for an agent alone, and an exited terminal shows why", async () => {
      const { page, sandbox } = await startApp(edition);
      const showKey =
        "process.stdin.setRawMode(true).once('data', (key) => process.exit(console.log('got', key.toString('hex'))))";
      sandbox.write("bin/aider", `#!/usr/bin/env node\n${showKey}`, 0o755);
      const agent = () => nodes(page).locator(".node-header").innerText();
      await enter(nodes(page), "aider");
      await eventually(agent).toContain("aider");
      await page.keyboard.press("Shift+Enter");
      await placeOf(nodes(page), "got 1b0d");
      await eventually(agent).not.toContain("aider");
      await page.keyboard.type("echo ran-$((1 + 1))");
      await page.keyboard.press("Shift+Enter");
      await placeOf(nodes(page), "ran-2");

      await enter(nodes(page), "echo cause-$((1 + 1)); exit 3");
      await button(page, "Restart").waitFor();
      await placeOf(nodes(page), "cause-2");
      expect(await nodes(page).innerText()).toContain("status 3");
    });
  });
}
