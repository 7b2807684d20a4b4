import { expect, test } from "vitest";
import { ownTmuxSession, plainTerminal, standInOutside } from "../support/outside.ts";
import { isRunning, type Sandbox } from "../support/sandbox.ts";
import { installStandIns } from "../support/stand-ins.ts";
import { describeIn, launch } from "../support/windows.ts";
import { newSandbox, startApp } from "./app.ts";
import { expectAccessible } from "./axe.ts";
import { button, confirmation, eventually, nodes, nodeTitled, panel, pill, row, sheet } from "./screen.ts";

async function startAmongAgents() {
  const sandbox = newSandbox();
  installStandIns(sandbox);
  await standInOutside(plainTerminal(sandbox), "claude --hold 30", ["mend the cart", "done"]);
  await standInOutside(await ownTmuxSession(sandbox, "work"), "claude", ["write the <b>docs</b>", "done"]);
  await standInOutside(plainTerminal(sandbox), "claude", ["a long task"]);
  return { sandbox, ...(await launch("chromium", sandbox)) };
}

const tasksOutside = async (sandbox: Sandbox) =>
  (await sandbox.json("ls")).outside
    .filter(({ pid }) => isRunning(pid))
    .map(({ task }) => task)
    .sort();

describeIn("chromium", "agents outside Moorage", () => {
  test("the first start says what they hold, and brings the idle ones in", async () => {
    const { page, sandbox } = await startAmongAgents();
    const finding = page.getByText(/^3 agents hold [\d.]+ MB outside Moorage; 2 are idle\.$/);
    await expectAccessible("the first start", finding);
    await button(page, "Bring in 2…").dblclick();
    await expectAccessible("the confirmation", confirmation(page).getByText(/draft cannot be seen/));
    await button(confirmation(page), "Bring in").click();

    expect(await page.locator(".toasts .message").innerText()).toMatch(
      /^Brought in 2 agents: 2 processes, [\d.]+ MB given back\.$/m,
    );
    await nodeTitled(page, "write the <b>docs</b>").waitFor({ state: "attached" });
    await finding.waitFor({ state: "detached" });
    expect(await tasksOutside(sandbox)).toEqual(["a long task"]);
  });

  test("the panel lists them, and brings one in by its row or by a tick in Free", async () => {
    const { page, sandbox } = await startAmongAgents();
    await button(page, "Show them").click();
    await expectAccessible("the panel", row(page, "a long task").getByText("It is working."));
    await row(page, "write the <b>docs</b>")
      .getByText(/In tmux session work/)
      .waitFor();
    await button(panel(page), /^Bring in mend the cart/).click();
    await button(confirmation(page), "Bring in").click();
    await row(page, "mend the cart").waitFor({ state: "detached" });

    await button(page, "Free memory…").click();
    const tick = sheet(page, "Free memory").getByRole("checkbox");
    expect(await tick.isChecked()).toBe(false);
    await tick.check();
    await sheet(page, "Free memory")
      .getByText(/draft cannot be seen/)
      .waitFor();
    await button(sheet(page, "Free memory"), /^Free [\d.]+ MB/).click();
    await page.getByText(/^Freed [\d.]+ MB/).waitFor();
    expect(await tasksOutside(sandbox)).toEqual(["a long task"]);
  });

  test("with none, the first start offers a first task, until that is dismissed", async () => {
    const { page } = await startApp("chromium");
    await button(page, "Start a first task…").click();
    await sheet(page, "New task").waitFor();
    await page.keyboard.press("Escape");
    await button(page.locator(".first-look"), "Dismiss").click();
    await page.locator(".first-look").waitFor({ state: "detached" });
    await page.reload();
    await pill(page).waitFor();
    await eventually(() => nodes(page).count()).toBe(1);
    expect(await page.locator(".first-look").count()).toBe(0);
  });
});
