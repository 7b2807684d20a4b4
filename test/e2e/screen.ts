import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Locator, Page } from "playwright-core";
import { expect } from "vitest";
import type { Sandbox } from "../support/sandbox.ts";

export const eventually = <Value>(read: () => Value) => expect.poll(read);

export const button = (within: Page | Locator, name: string | RegExp) =>
  within.getByRole("button", { name, exact: true });
export const nodes = (page: Page) => page.locator(".react-flow__node");
export const nodeTitled = (page: Page, name: string) => page.getByRole("group", { name, exact: true });
export const pill = (page: Page) => page.locator(".pill");
export const panel = (page: Page) => page.locator(".panel");
export const row = (page: Page, name: string) =>
  panel(page).locator("li", { has: page.getByText(name, { exact: true }) });
export const confirmation = (page: Page) => page.getByRole("alertdialog");
export const activeTab = (page: Page) => page.locator("[aria-current=page]").innerText();

export async function boxOf(locator: Locator) {
  const box = await locator.boundingBox();
  if (!box) throw new Error(`${locator} is not on the screen.`);
  return box;
}

/** What a person sees there: the history, where that lies over the live screen. */
export async function linesOf(node: Locator): Promise<string[]> {
  const rows = await node
    .locator(
      ".terminal-host:not(:has(.terminal-history)) .xterm-rows > div, .terminal-history .xterm-rows > div",
    )
    .allTextContents();
  return rows.map((line) => line.replaceAll("\u00a0", " ").trimEnd());
}

export const promptIn = (node: Locator) =>
  eventually(async () => (await linesOf(node)).join("")).not.toBe("");

export const keyboardIn = (node: Locator) =>
  node.locator(".xterm-helper-textarea:focus").waitFor({ state: "attached" });

export async function enter(node: Locator, command: string): Promise<void> {
  await promptIn(node);
  await node.locator(".xterm-helper-textarea").first().focus();
  await node.page().keyboard.insertText(command);
  await node.page().keyboard.press("Enter");
}

type Point = { x: number; y: number };

export async function drag(page: Page, from: Point, by: Point): Promise<void> {
  await page.mouse.move(from.x, from.y);
  await page.mouse.down();
  // A drag only begins a pixel or two after the press.
  await page.mouse.move(from.x + Math.sign(by.x) * 2, from.y + Math.sign(by.y) * 2);
  await page.mouse.move(from.x + by.x, from.y + by.y, { steps: 4 });
  await page.mouse.up();
}

/** The left edge of a cell, halfway down its row. */
export async function cellOf(node: Locator, column: number, row: number): Promise<Point> {
  return node
    .locator(".xterm")
    .last()
    .evaluate(
      (xterm, { column, row }) => {
        const { left, top, height } = xterm
          .querySelectorAll(".xterm-rows > div")
          [row].getBoundingClientRect();
        const measure = Object.assign(document.createElement("span"), { textContent: "W".repeat(100) });
        xterm.querySelector(".xterm-rows")?.append(measure);
        const width = measure.getBoundingClientRect().width / 100;
        measure.remove();
        return { x: left + column * width, y: top + height / 2 };
      },
      { column, row },
    );
}

/** Where a text is shown, which must have only narrow characters before it. */
export async function placeOf(node: Locator, text: string): Promise<{ column: number; row: number }> {
  await eventually(async () => (await linesOf(node)).join("\n")).toContain(text);
  const lines = await linesOf(node);
  const row = lines.findLastIndex((line) => line.includes(text));
  return { column: lines[row].indexOf(text), row };
}

/** Has the terminal's program write down every byte that it gets, after `modes` were switched on. */
export async function recordInput(sandbox: Sandbox, terminal: Locator, modes = "") {
  const file = join(sandbox.home, "typed");
  const typed = () => (existsSync(file) ? readFileSync(file, "utf8") : null);
  await enter(terminal, `stty raw -echo; printf '${modes}%s' recording-$((1 + 1)); cat > ~/typed`);
  await eventually(async () => (await linesOf(terminal)).join("")).toContain("recording-2");
  return typed;
}

export async function projectAction(page: Page, project: string, action: "Rename" | "Close" | "Delete") {
  await button(page, `Actions for ${project}`).click();
  await page.getByRole("menuitem", { name: action }).click();
}

export async function rename(node: Locator, title: string): Promise<void> {
  await node.getByRole("heading").dblclick();
  await node.getByLabel("Terminal title").fill(title);
  await node.page().keyboard.press("Enter");
  await nodeTitled(node.page(), title).waitFor();
}

export const sheet = (page: Page, name: string) => page.getByRole("dialog", { name, exact: true });

export const inboxRow = (page: Page, text: string) =>
  page.locator(".inbox-line", { has: page.getByText(text, { exact: true }) });
export const detail = (page: Page) => page.getByRole("region", { name: "Chosen session" });
export const inboxLines = (page: Page) =>
  page
    .locator(".inbox-line.list-heading, .inbox-line.list-remark, .inbox-title")
    .evaluateAll((all) => all.map((each) => each.firstChild?.textContent));

/** Travels to a node by the palette. */
export async function goTo(page: Page, title: string): Promise<Locator> {
  await runCommand(page, title);
  await keyboardIn(nodeTitled(page, title));
  return nodeTitled(page, title);
}

/** Picks the first entry that the palette offers for those words. */
export async function runCommand(page: Page, words: string): Promise<void> {
  await page.keyboard.press("Control+Shift+P");
  await sheet(page, "Command palette").getByRole("combobox").fill(words);
  await page.getByRole("option", { selected: true }).filter({ hasNotText: "Search the text" }).waitFor();
  await page.keyboard.press("Enter");
  await sheet(page, "Command palette").waitFor({ state: "detached" });
}

/** As from a file manager. */
export async function dropFiles(target: Locator, files: string[]): Promise<void> {
  const { x, y } = await boxOf(target);
  const browser = await target.page().context().newCDPSession(target.page());
  const data = { items: [], files, dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"] as const)
    await browser.send("Input.dispatchDragEvent", { type, x: x + 15, y: y + 15, data });
}
