import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { installOlder } from "../support/other-version.ts";
import { programs } from "../support/programs.ts";
import { isRunning, ROOT, until } from "../support/sandbox.ts";
import { describeIn, launchElectron, OFFLINE, openInChromium, startDisplay } from "../support/windows.ts";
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

describeIn("electron", "a desktop app that meets an older one", () => {
  test("asks, and on a yes takes its place", async () => {
    const { sandbox, older } = await startWithWork();
    const display = await startDisplay();
    const flags = [...(process.getuid?.() === 0 ? ["--no-sandbox"] : []), ...OFFLINE];
    const old = sandbox.spawn(programs.electron.path, [...flags, older.folder], display);
    await until(async () => (await sandbox.json("ls")).reason?.includes("0.0.1"), 30_000);

    // The system's own dialog cannot be clicked from here.
    const asked = sandbox.write("asked", "");
    const answer = `async ({ message }) => (require("fs").appendFileSync("${asked}", message), { response: 0 })`;
    const script = sandbox.write("answer.cjs", `require("electron").dialog.showMessageBox = ${answer};`);
    sandbox.spawn(programs.electron.path, ["-r", script, ...flags, ROOT], display);
    const owner = async () => (await sandbox.json("status", "--owners")).sessions?.[0].owner;
    expect(await until(owner, 45_000)).toMatchObject({ kind: "window" });
    expect([isRunning(old.pid), readFileSync(asked, "utf8")]).toEqual([
      false,
      "Another version of Moorage is running",
    ]);
  });
});
