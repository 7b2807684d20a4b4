import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { connect } from "../support/client.ts";
import { describeIn, EDITIONS } from "../support/windows.ts";
import { startApp } from "./app.ts";
import {
  button,
  confirmation,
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

      // While tmux stands still, nothing of the new terminal exists.
      const server = Number(await sandbox.format(first, "#{pid}"));
      process.kill(server, "SIGSTOP");
      try {
        await page.keyboard.press("Control+Shift+T");
        await page.keyboard.type("echo cancelled");
        await page.keyboard.press("Control+c");
        await page.keyboard.type("echo $((6 * 7))\n");
      } finally {
        process.kill(server, "SIGCONT");
      }
      await eventually(() => linesOf(nodes(page).last())).toContain("42");
    });

    test("reaches an agent neither by a key that is still held, nor by the click that focuses it", async () => {
      const { page, sandbox } = await startApp(edition);
      const agent = nodeTitled(page, "Terminal 1");
      const file = sandbox.write("typed", "");
      const record = `process.stdout.write("\\x1b[?1000h\\x1b[?1006h"); process.stdin.setRawMode(true).pipe(fs.createWriteStream("${file}"))`;
      sandbox.write("bin/aider", `#!/usr/bin/env node\nconst fs = require("fs"); ${record}`, 0o755);
      await enter(agent, "aider");
      await agent.locator(".agent-label").waitFor();
      const [name] = await sandbox.sessionNames();
      await eventually(() => sandbox.format(name, "#{mouse_any_flag}")).toBe("1");

      await page.keyboard.press("Control+Shift+T");
      await page.keyboard.type("sh -c 'echo $((1 + 1))go; exec sleep 600'\n");
      await placeOf(nodeTitled(page, "Terminal 2"), "2go");
      await runCommand(page, "Fit view");
      await page.keyboard.press("Control+Shift+W");
      await button(confirmation(page), /^End/).focus();
      await page.keyboard.down("Enter");
      await keyboardIn(agent);
      await page.keyboard.down("Enter");
      await page.keyboard.up("Enter");

      await page.keyboard.press("Control+F6");
      await agent.locator(".xterm-screen").dblclick({ position: { x: 100, y: 100 } });
      await page.keyboard.type("!");
      await agent.locator(".xterm-screen").click({ position: { x: 2, y: 2 } });
      await eventually(() => readFileSync(file, "utf8")).toBe("!\x1b[<0;1;1M\x1b[<0;1;1m");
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
