import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { onPath } from "../support/on-path.ts";
import { describeIn, launchElectron } from "../support/windows.ts";
import { newSandbox, startApp } from "./app.ts";
import { expectAccessible } from "./axe.ts";
import { button, enter, eventually, linesOf, nodes, promptIn, runCommand, sheet } from "./screen.ts";

const RUN = { timeout: 70_000 };

describeIn("electron", "the self-test in the desktop app", () => {
  test("runs from the Help menu beside a live terminal, and copies its checks", {
    timeout: 120_000,
  }, async () => {
    const sandbox = newSandbox();
    const { electron, page, readClipboard } = await launchElectron(sandbox);
    await promptIn(nodes(page));
    const sessions = await sandbox.sessionNames();
    await electron.evaluate(({ Menu, BrowserWindow }) => {
      const help = Menu.getApplicationMenu()?.items.find(({ label }) => label === "Help");
      help?.submenu?.getMenuItemById("self-test")?.click(undefined, BrowserWindow.getAllWindows()[0]);
    });
    const results = sheet(page, "Self-test");
    await results.getByText("Testing…").waitFor();
    await results.getByText(/^All \d+ checks passed/).waitFor(RUN);

    await button(results, "Copy").click();
    await results.getByText("Copied.").waitFor();
    expect(await readClipboard()).toMatch(/^session memory: ok\. A process holds 128 MB\./m);
    await page.keyboard.press("Escape");
    await enter(nodes(page), "echo still-$((6 * 7))");
    await eventually(() => linesOf(nodes(page))).toContain("still-42");
    expect(await sandbox.sessionNames()).toEqual(sessions);
  });
});

describeIn("chromium", "the self-test in a browser", () => {
  test("runs from the palette, shows what failed, and runs again", { timeout: 180_000 }, async () => {
    const { page, sandbox } = await startApp("chromium");
    await promptIn(nodes(page));
    const halfAsMuch = sandbox.program(
      "dd",
      `case $1 in if=*) set -- "$1" bs=67108864 "$3";; esac; exec ${onPath("dd")} "$@"`,
    );
    await runCommand(page, "self-test");
    const results = sheet(page, "Self-test");
    await results.getByText(/^1 of \d+ checks failed/).waitFor(RUN);
    const failed = results.getByRole("listitem").filter({ has: page.getByRole("img", { name: "Failed" }) });
    expect(await failed.innerText()).toMatch(/session memory.*Moorage reads 6\d MB/is);
    await expectAccessible("the self-test", failed);

    rmSync(halfAsMuch);
    await button(results, "Run again").click();
    await results.getByText(/^All \d+ checks passed/).waitFor(RUN);
  });
});
