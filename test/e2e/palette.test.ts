import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { describeIn } from "../support/windows.ts";
import { startApp } from "./app.ts";
import {
  button,
  enter,
  eventually,
  keyboardIn,
  linesOf,
  nodes,
  nodeTitled,
  rename,
  runCommand,
  sheet,
} from "./screen.ts";

const findStatus = (page: Page) => page.getByRole("search").getByRole("status").innerText();

describeIn("chromium", "the palette, find and shortcuts", () => {
  test("the palette runs commands, travels, and searches live and sleeping sessions", async () => {
    const { page, sandbox } = await startApp("chromium");
    await rename(nodes(page), "dozing");
    await enter(nodes(page), "echo haystack-$((6 * 7)) of old");
    await eventually(() => linesOf(nodes(page))).toContain("haystack-42 of old");
    await runCommand(page, "Put terminal to sleep");
    await page.getByText("Put to sleep by you").waitFor();

    await page.keyboard.press("Control+Shift+T");
    await keyboardIn(nodes(page).nth(1));
    await runCommand(page, "Rename terminal");
    await page.getByLabel("Terminal title").fill("<b>awake</b>");
    await page.keyboard.press("Enter");
    const awake = nodeTitled(page, "<b>awake</b>");
    await enter(awake, "echo haystack-$((6 * 7)) of late; seq 200");
    await eventually(() => linesOf(awake)).toContain("200");

    await page.keyboard.press("Control+Shift+P");
    await page.getByRole("combobox").fill("haystack-42");
    await page.keyboard.press("Enter");
    await page.getByText("Found in 2 sessions.").waitFor();
    expect(await page.getByRole("option").allInnerTexts()).toEqual([
      expect.stringMatching(/dozing.*asleep.*haystack-42 of old/s),
      expect.stringMatching(/<b>awake<\/b>.*1 match.*haystack-42 of late/s),
    ]);
    await page.keyboard.press("ArrowDown");
    await page.keyboard.press("Enter");
    await eventually(async () => (await linesOf(awake)).join()).toContain("haystack-42 of late");
    await eventually(() => findStatus(page)).toBe("1 of 1");
    await page.keyboard.press("Escape");
    await keyboardIn(awake);

    await runCommand(page, "dozing");
    await button(nodeTitled(page, "dozing"), "Wake").and(page.locator(":focus")).waitFor();
    expect(await sandbox.sessionNames()).toHaveLength(1);
    await runCommand(page, "Wake or restart terminal");
    await keyboardIn(nodeTitled(page, "dozing"));
  });

  test("find steps through history, takes its text literally, and leaves the prompt as it was", async () => {
    const { page } = await startApp("chromium");
    const terminal = nodes(page);
    const shown = async () => (await linesOf(terminal)).join("\n");
    await enter(
      terminal,
      `for n in 1 2 3; do printf -- '-%s.*#{pid}; %s\\n' a "n$n"; seq 100; done; echo -abc`,
    );
    await eventually(() => linesOf(terminal)).toContain("-abc");

    await page.keyboard.press("Control+Shift+F");
    await page.getByLabel("Find in terminal").fill("-a.*#{pid};");
    for (const [key, status, line] of [
      [null, "1 of 3", "n3"],
      ["Enter", "2 of 3", "n2"],
      ["Enter", "3 of 3", "n1"],
      ["Shift+Enter", "2 of 3", "n2"],
    ] as const) {
      if (key) await page.keyboard.press(key);
      await eventually(() => findStatus(page)).toBe(status);
      await eventually(shown).toContain(`-a.*#{pid}; ${line}`);
    }
    await page.getByLabel("Find in terminal").fill("nowhere");
    await eventually(() => findStatus(page)).toBe("No match");

    await page.keyboard.press("Escape");
    await keyboardIn(terminal);
    await page.keyboard.type("echo $((40 + 2))back\n");
    await eventually(() => linesOf(terminal)).toContain("42back");
  });

  test("the shortcuts are listed, and a dialog gives the keyboard back to the terminal", async () => {
    const { page } = await startApp("chromium");
    await keyboardIn(nodes(page));
    await page.keyboard.press("Control+Shift+Slash");
    expect(await sheet(page, "Keyboard shortcuts").innerText()).toMatch(/Command palette\s+Ctrl\+Shift\+P/);
    await page.keyboard.press("Control+Shift+W");
    await page.keyboard.press("Escape");
    await keyboardIn(nodes(page));

    await runCommand(page, "Session memory");
    await page.locator(".panel").waitFor();
    await page.keyboard.press("Escape");
    await keyboardIn(nodes(page));
  });
});
