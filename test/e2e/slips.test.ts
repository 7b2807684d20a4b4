import type { Locator } from "playwright-core";
import { expect, test } from "vitest";
import { isRunning, until } from "../support/sandbox.ts";
import { daemonCommand } from "../support/services.ts";
import { ready } from "../support/stand-ins.ts";
import { describeIn } from "../support/windows.ts";
import { addIdleAgent, startWithAgents } from "./app.ts";
import {
  boxOf,
  button,
  confirmation,
  eventually,
  linesOf,
  nodes,
  nodeTitled,
  projectAction,
  runCommand,
  sheet,
} from "./screen.ts";

/** The second click goes to the same spot, whatever has come there. */
async function clickTwice(target: Locator, between: () => Promise<unknown>) {
  const { x, y, width, height } = await boxOf(target);
  const cdp = await target.page().context().newCDPSession(target.page());
  const began = Date.now() / 1000;
  // The events carry their own times, so that a slow machine cannot make two clicks of them.
  const click = async (timestamp: number) => {
    for (const type of ["mousePressed", "mouseReleased"])
      await cdp.send("Input.dispatchMouseEvent", {
        type,
        x: x + width / 2,
        y: y + height / 2,
        button: "left",
        clickCount: 1,
        timestamp,
      });
  };
  await click(began);
  await between();
  await click(began + 0.3);
}

describeIn("chromium", "a slip of the hand", () => {
  test("two clicks on a sleeping node's cross end one, which can be undone, and the log has both", async () => {
    const { page, sandbox } = await startWithAgents("chromium");
    const agents = [await addIdleAgent(sandbox, "first"), await addIdleAgent(sandbox, "second")];
    for (const { name } of agents) await sandbox.json("sleep", name);
    await runCommand(page, "sidebar");
    const cross = (title: string) => button(page.locator(".sidebar"), `End ${title}`);
    const place = await boxOf(cross("first"));
    await clickTwice(cross("first"), () => eventually(() => boxOf(cross("second"))).toEqual(place));
    const names = async () => (await sandbox.json("status")).sessions.map(({ title }) => title).sort();
    expect(await names()).toEqual(["Terminal 1", "second"]);

    await button(page, "Undo").click();
    await eventually(names).toEqual(["Terminal 1", "first", "second"]);
    const { events } = await sandbox.json("log");
    expect(events.slice(2).map(({ action, title }) => `${action} ${title}`)).toEqual([
      "end first",
      "restore first",
    ]);
    await sandbox.json("wake", agents[0].name);
    expect(await ready(sandbox, agents[0].name)).toBe(agents[0].id);
  });

  test("an idle shell that was closed comes back with its scrollback", async () => {
    const { page, sandbox } = await startWithAgents("chromium");
    const [name] = await sandbox.sessionNames();
    await sandbox.type(name, "echo $((6 * 7))");
    await eventually(() => linesOf(nodes(page))).toContain("42");
    await runCommand(page, "end terminal");
    await button(page, "Undo").click();
    await nodeTitled(page, "Terminal 1").getByText("It was ended, and brought back.").waitFor();
    await eventually(() => linesOf(nodes(page))).toContain("42");
  });

  test("a double click on Free carries the whole plan out, once", async () => {
    const { page, sandbox } = await startWithAgents("chromium");
    await button(page, "Inbox").click();
    for (const title of ["one", "two", "three"]) await addIdleAgent(sandbox, title);
    await runCommand(page, "free memory");
    const free = sheet(page, "Free memory");
    const start = button(free, /^Free \d+ MB$/);
    await start.hover();
    await clickTwice(start, () => start.waitFor({ state: "detached" }));
    await free.getByText(/^Freed \d+ MB/).waitFor();
    expect(await free.getByText("asleep", { exact: true }).count()).toBe(3);
    expect((await sandbox.json("log")).events).toHaveLength(3);
  });

  test("deleting a project always asks, and names what runs and what sleeps", async () => {
    const { page, sandbox } = await startWithAgents("chromium");
    await runCommand(page, "delete");
    await confirmation(page).getByText("idle shell").waitFor();
    await page.keyboard.press("Enter");
    await confirmation(page).waitFor({ state: "detached" });

    const [shell] = await sandbox.sessionNames();
    await sandbox.type(shell, "less /etc/passwd");
    await sandbox.json("sleep", (await addIdleAgent(sandbox, "review")).name);
    await projectAction(page, "Home", "Close");
    await button(page, "1 closed project").click();
    await button(page, "Delete Home").click();
    await eventually(() => confirmation(page).getByRole("listitem").allInnerTexts()).toEqual([
      expect.stringMatching(/^Terminal 1\s+less/),
      expect.stringMatching(/^review\s+Claude Code, asleep/),
    ]);
    expect((await sandbox.json("status")).sessions).toHaveLength(2);
  });

  test("a daemon that may serve others ends with its session only if it is ticked", async () => {
    const { page, sandbox } = await startWithAgents("chromium");
    const [shell] = await sandbox.sessionNames();
    for (const name of ["keptd", "endedd"]) await sandbox.type(shell, daemonCommand(sandbox, name, "unix"));
    const [kept, ended] = [await sandbox.pidFrom("keptd"), await sandbox.pidFrom("endedd")];
    await runCommand(page, "end terminal");
    await confirmation(page).getByText("other programs can reach").first().waitFor();
    await confirmation(page)
      .getByRole("checkbox", { name: /endedd/ })
      .check();
    await button(confirmation(page), "End session").click();
    await until(() => !isRunning(ended));
    await page.getByText(/Still running: .*keptd/).waitFor();
    expect(isRunning(kept)).toBe(true);
  });
});
