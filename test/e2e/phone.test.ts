import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { REMOTE, startSshd } from "../support/sshd.ts";
import { newSandbox } from "./app.ts";
import { expectAccessible } from "./axe.ts";
import { describeOverSsh, openWithProjects } from "./remote.ts";
import {
  boxOf,
  button,
  confirmation,
  detail,
  enter,
  eventually,
  inboxRow,
  keyboardIn,
  linesOf,
  panel,
  promptIn,
  row,
} from "./screen.ts";

const SLOW = { timeout: 180_000 };
const PHONE = { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true };

const goToPage = (page: Page, name: string) => button(page.getByRole("navigation"), name).tap();
const terminalOf = (page: Page, name: string) => page.getByRole("region", { name, exact: true });

async function openSession(page: Page, title: string) {
  await goToPage(page, "Inbox");
  await page.locator(".inbox-title").getByText(title, { exact: true }).tap();
  await button(detail(page), "Terminal").tap();
  await promptIn(terminalOf(page, title));
  return terminalOf(page, title);
}

async function swipe(page: Page, fromY: number, toY: number): Promise<void> {
  const browser = await page.context().newCDPSession(page);
  const touch = (type: "touchStart" | "touchMove", y: number) =>
    browser.send("Input.dispatchTouchEvent", { type, touchPoints: [{ x: 20, y }] });
  await touch("touchStart", fromY);
  for (let step = 1; step <= 10; step++) await touch("touchMove", fromY + ((toY - fromY) * step) / 10);
  await browser.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
}

/** The names of the controls that reach past the screen's edge. */
const cutOff = (page: Page) =>
  page
    .locator("button, select, input")
    .evaluateAll((controls) =>
      controls
        .filter((control) => control.getBoundingClientRect().right > innerWidth)
        .map((control) => control.ariaLabel ?? control.textContent),
    );

describeOverSsh("on a phone", () => {
  test("one terminal at a time takes the keys that a phone lacks, and scrolls by touch", SLOW, async () => {
    const sandbox = newSandbox();
    const { page } = await openWithProjects(sandbox, [], PHONE);
    const terminal = await openSession(page, "here");

    await enter(terminal, "seq 1 300");
    await eventually(() => linesOf(terminal)).toContain("300");
    const topLine = async () => Number((await linesOf(terminal))[1]);
    const atBottom = await topLine();
    await expectAccessible("phone terminal", button(page, "Esc"));
    expect(await cutOff(page)).toEqual([]);
    await swipe(page, 200, 650);
    await eventually(topLine).toBeLessThan(atBottom - 15);
    await swipe(page, 700, 150);
    await eventually(topLine).toBe(atBottom);

    const file = join(sandbox.home, "typed");
    const typed = () => (existsSync(file) ? readFileSync(file, "utf8") : null);
    await enter(terminal, "stty raw -echo; cat > ~/typed");
    await eventually(typed).toBe("");
    for (const key of ["Tab", "Up", "Down", "Right", "Left", "Ctrl+C", "Ctrl", "Left", "Ctrl"])
      await button(page, key).tap();
    await page.getByRole("button", { name: "Ctrl", pressed: true }).waitFor();
    await keyboardIn(terminal);
    for (const letter of "dd") await page.keyboard.insertText(letter);
    await button(page, "Esc").tap();
    await eventually(typed).toBe("\t\x1b[A\x1b[B\x1b[C\x1b[D\x03\x1b[1;5D\x04d\x1b");

    await page.reload();
    await eventually(() => linesOf(terminal)).toContain("300");
    await page.setViewportSize({ width: 390, height: 500 });
    await eventually(async () => (await boxOf(button(page, "Esc"))).y).toBeLessThan(470);
  });

  test("the list and the panel reach every machine", SLOW, async () => {
    const sandbox = newSandbox();
    const remote = await startSshd(sandbox);
    await remote.far.orphan("nt-forgotten", undefined, REMOTE);
    const { page, made } = await openWithProjects(sandbox, [remote], PHONE);
    await expectAccessible("phone inbox", inboxRow(page, "nt-forgotten"));
    expect(await cutOff(page)).toEqual([]);

    const terminal = await openSession(page, "far");
    await expectAccessible("phone remote terminal", terminal.getByRole("img", { name: "far: connected" }));
    expect(await page.locator(".xterm").count()).toBe(1);

    await goToPage(page, "Memory");
    await panel(page).locator(".panel-machine-name").getByText(remote.alias).waitFor();
    await button(page, "Processes of far").tap();
    await expectAccessible("phone panel", row(page, "nt-forgotten"));
    expect(await cutOff(page)).toEqual([]);
    await button(page, "End nt-forgotten").tap();
    await expectAccessible("phone kill", button(page, "End session"));
    await button(page, "End session").tap();
    await eventually(() => remote.far.sessionNames(REMOTE)).toEqual([made[1].session.name]);

    await page.getByRole("switch", { name: "All machines" }).tap();
    await expectAccessible("phone machines", row(page, "here"));
    await button(panel(page), "here").tap();
    await promptIn(terminalOf(page, "here"));
    await button(page, "End terminal here").tap();
    await button(confirmation(page), "Cancel").tap();
    await button(page, "Settings").tap();
    await expectAccessible("phone settings", page.getByRole("switch", { name: "Watch memory" }));
    expect(await cutOff(page)).toEqual([]);
  });
});
