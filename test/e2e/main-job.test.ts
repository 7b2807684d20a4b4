import { expect, test } from "vitest";
import type { Sandbox } from "../support/sandbox.ts";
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
  panel,
  pill,
  promptIn,
  rename,
  row,
} from "./screen.ts";

/** What the hog really holds: its 200 MB, and what the kernel says that its interpreter adds. */
async function residentMegabytes(sandbox: Sandbox): Promise<number> {
  const pid = await sandbox.pidFrom("hog.pid");
  return Number((await sandbox.run("ps", ["-o", "rss=", "-p", String(pid)])).stdout) / 1024;
}

for (const edition of EDITIONS) {
  describeIn(edition, "the main job", () => {
    test("see which session holds what, end the right one, and lose nothing in a crash", async () => {
      const app = await startApp(edition);
      const { sandbox, page } = app;
      const terminal = nodes(page);
      await keyboardIn(terminal);
      await promptIn(terminal);
      await page.keyboard.type("echo $((6 * 7))\n");
      await eventually(() => linesOf(terminal)).toContain("42");

      await rename(terminal, "hog");
      await enter(terminal, `sh -c 'echo $$ > hog.pid; exec ${sandbox.hog(200)}'`);
      await eventually(() => linesOf(terminal)).toContain("holding");
      await sandbox.orphan("nt-by-hand", "exec sleep 600", "nodeterm-rmt");

      await pill(page).click();
      await row(page, "nt-by-hand").getByText("no node").waitFor();
      const shownMegabytes = Number(/(\d+) MB/.exec(await row(page, "hog").innerText())?.[1]);
      const trueMegabytes = await residentMegabytes(sandbox);
      expect(trueMegabytes).toBeGreaterThan(200);
      expect(Math.abs(shownMegabytes / trueMegabytes - 1)).toBeLessThan(0.05);
      expect(await panel(page).locator(".session-title").allInnerTexts()).toEqual(["hog", "nt-by-hand"]);

      await button(page, "End nt-by-hand").click();
      expect(await confirmation(page).innerText()).toMatch(/gives back about \d.*no node goes with it/s);
      expect(await sandbox.sessionNames("nodeterm-rmt")).toEqual(["nt-by-hand"]);
      await button(page, "End session").click();
      await panel(page).getByText("Ended “nt-by-hand”").waitFor();
      expect(await sandbox.sessionNames("nodeterm-rmt")).toEqual([]);
      await row(page, "nt-by-hand").waitFor({ state: "detached" });

      const revived = nodes(await app.crashAndRestart());
      await eventually(() => linesOf(revived)).toEqual(expect.arrayContaining(["42", "holding"]));
      await revived.locator(".xterm").click();
      await revived.page().keyboard.press("Control+c");
      await eventually(async () => (await linesOf(revived)).findLast(Boolean)).toMatch(/[$#]$/);
      await enter(revived, "echo $((7 * 8))");
      await eventually(() => linesOf(revived)).toContain("56");
      expect(await sandbox.sessionNames("node-terminal")).toHaveLength(1);
    });
  });
}
