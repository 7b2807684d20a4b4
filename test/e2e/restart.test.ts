import { expect, test } from "vitest";
import { installOlder } from "../support/other-version.ts";
import { isRunning, until } from "../support/sandbox.ts";
import { describeIn, launchElectron, openInChromium } from "../support/windows.ts";
import { newSandbox } from "./app.ts";
import { expectAccessible } from "./axe.ts";
import { button, eventually, linesOf, nodes } from "./screen.ts";

async function startWithWork() {
  const sandbox = newSandbox();
  await sandbox.json("new", "--", "sh", "-c", "echo still here; exec cat");
  return { sandbox, older: installOlder(sandbox) };
}

describeIn("chromium", "a page that is newer than its server", () => {
  test("has the server restart itself, and comes back at the same address", async () => {
    const { sandbox, older } = await startWithWork();
    const { pid, link } = await older.start(["serve"]);
    older.upgrade();
    const page = await openInChromium(link);
    await expectAccessible("another version", page.getByRole("alert").getByText(/is version 0.0.1/));
    await button(page, "Restart the supervisor").dblclick();
    await eventually(() => linesOf(nodes(page))).toContain("still here");
    expect(isRunning(pid)).toBe(false);
    expect((await sandbox.json("ls")).sessions).toHaveLength(1);
  });
});

describeIn("electron", "a window that meets an older daemon", () => {
  test("restarts it, and leaves a daemon for when the window has gone", async () => {
    const { sandbox, older } = await startWithWork();
    const { pid } = await older.start(["daemon"]);
    older.upgrade();
    const { page, crash } = await launchElectron(sandbox);
    await button(page, "Restart the supervisor").click();
    await eventually(() => linesOf(nodes(page))).toContain("still here");
    expect(isRunning(pid)).toBe(false);
    await crash();
    await until(
      async () => (await sandbox.json("status", "--owners")).sessions?.[0].owner?.kind === "daemon",
      30_000,
    );
  });
});
