import { appendFileSync, readFileSync } from "node:fs";
import type { Locator } from "playwright-core";
import { expect, test } from "vitest";
import { installEditor } from "../support/editor.ts";
import { startSshd } from "../support/sshd.ts";
import { describeIn, launchElectron } from "../support/windows.ts";
import { newSandbox } from "./app.ts";
import { describeOverSsh, openTab, openWithProjects } from "./remote.ts";
import { node, workspace } from "./samples.ts";
import {
  boxOf,
  button,
  detail,
  enter,
  eventually,
  inboxRow,
  linesOf,
  nodes,
  nodeTitled,
  runCommand,
  sheet,
} from "./screen.ts";
import { openScripted } from "./scripted.ts";

const SLOW = { timeout: 120_000 };

/** Rests the pointer on the last character of a text, once the terminal shows it. */
async function pointAt(terminal: Locator, text: string) {
  const line = terminal.locator(".xterm-rows > div", { hasText: text }).first();
  const point = await line.evaluate((row, text) => {
    const walker = document.createTreeWalker(row, NodeFilter.SHOW_TEXT);
    let offset = row.textContent.replaceAll("\u00a0", " ").indexOf(text) + text.length - 1;
    while (offset >= walker.nextNode().textContent.length) offset -= walker.currentNode.textContent.length;
    const range = new Range();
    range.setStart(walker.currentNode, offset);
    range.setEnd(walker.currentNode, offset + 1);
    const { x, y, width, height } = range.getBoundingClientRect();
    return { x: x + width / 2, y: y + height / 2 };
  }, text);
  await terminal.page().mouse.move(point.x, point.y);
}

async function clickOn(terminal: Locator, text: string, keys = ["ControlOrMeta"]) {
  const { keyboard, mouse } = terminal.page();
  await pointAt(terminal, text);
  for (const key of keys) await keyboard.down(key);
  await mouse.down();
  await mouse.up();
  for (const key of keys) await keyboard.up(key);
}

async function show(terminal: Locator, command: string) {
  await enter(terminal, `clear; ${command}; echo shown-$?`);
  await eventually(() => linesOf(terminal)).toContain("shown-0");
}

describeIn("electron", "the editor", () => {
  test("opens a path that exists at its line, and a project from its menu", SLOW, async () => {
    const sandbox = newSandbox();
    const runs = installEditor(sandbox);
    const long = `${"deep/".repeat(30)}end.py`;
    const [wide, wrapped] = ["世界 x.ts", long].map((name) => sandbox.write(`home/shop/${name}`, ""));
    sandbox.write("home/shop/trace", `错误错误 at (世界 x.ts:3:5) missing.ts:1\n  File "${long}", line 7\n`);
    const { page } = await launchElectron(sandbox);
    const terminal = nodes(page);
    await show(terminal, "cd ~/shop; cat trace");

    await clickOn(terminal, "missing");
    await clickOn(terminal, "x.ts", []);
    await pointAt(terminal, "世");
    const hint = page.getByTitle(`click to open ${wide}:3:5 in the editor`);
    expect(await hint.getAttribute("title")).not.toContain("download");
    await clickOn(terminal, ":3:5");
    await eventually(runs).toEqual([["--goto", `${wide}:3:5`]]);
    await clickOn(terminal, 'File "deep');
    await eventually(() => runs().slice(1)).toEqual([["--goto", `${wrapped}:7`]]);

    // As an agent wraps it, with a namesake of the second half at hand.
    const columns = Number(await sandbox.format((await sandbox.sessionNames())[0], "#{window_width}"));
    const folder = `${"c".repeat(columns - 4)}/`;
    const [meant] = [`${folder}index.ts`, "index.ts"].map((name) => sandbox.write(`home/shop/${name}`, ""));
    sandbox.write("home/shop/trace", `  ${folder}\n  index.ts:12\n`);
    await show(terminal, "cat trace; echo");
    await clickOn(terminal, "index");
    await eventually(() => runs().slice(2)).toEqual([["--goto", `${meant}:12`]]);

    await runCommand(page, "Settings");
    const mine = installEditor(sandbox, "home/my editor");
    const field = sheet(page, "Settings").getByRole("textbox", { name: "Editor" });
    await field.fill('"~/my editor" +{line} {path}');
    await field.press("Enter");
    await eventually(() => field.inputValue()).toBe("'~/my editor' +{line} {path}");
    await page.keyboard.press("Escape");
    await button(page, /^Actions for /).click();
    await page.getByRole("menuitem", { name: "Open in editor" }).click();
    await eventually(mine).toEqual([["+1", sandbox.home]]);
  });
});

describeOverSsh("a path on another computer", () => {
  test("opens in the editor of the supervisor's machine, or is downloaded", SLOW, async () => {
    const sandbox = newSandbox();
    const remote = await startSshd(sandbox);
    const runs = installEditor(sandbox);
    const path = remote.far.write("home/out/report.txt", "all is well");
    const { page, core } = await openWithProjects(sandbox, [remote]);
    await openTab(page, "far");
    const terminal = nodeTitled(page, "far");
    await show(terminal, "echo out/report.txt:2");

    await pointAt(terminal, "report");
    await page.getByTitle("Shift-click to download it").waitFor();
    const [underline, screen] = [terminal.locator(".path-underline"), terminal.locator(".xterm-screen")];
    expect((await boxOf(underline)).x).toBeCloseTo((await boxOf(screen)).x);
    await clickOn(terminal, "report");
    await page.getByText(`Opened in VS Code on ${core.seen.machines[0].label}`).waitFor();
    const downloaded = page.waitForEvent("download");
    await clickOn(terminal, "out/", ["ControlOrMeta", "Shift"]);
    expect(readFileSync(await (await downloaded).path(), "utf8")).toBe("all is well");
    expect(runs()).toEqual([["--remote", "ssh-remote+far", "--goto", `${path}:2`]]);
  });

  test("that is a growing log is downloaded as far as it went", SLOW, async () => {
    const sandbox = newSandbox();
    const content = "a line\n".repeat(200_000);
    const path = sandbox.write("home/app.log", content);
    const { page } = await openWithProjects(sandbox, []);
    await show(nodes(page), "echo app.log");
    const growing = setInterval(() => appendFileSync(path, "more\n"), 2);
    const downloaded = page.waitForEvent("download").finally(() => clearInterval(growing));
    await clickOn(nodes(page), "app", ["ControlOrMeta", "Shift"]);
    const saved = readFileSync(await (await downloaded).path(), "utf8");
    expect([saved.startsWith(content), readFileSync(path, "utf8").startsWith(saved)]).toEqual([true, true]);
  });

  test("is downloaded on a phone by Ctrl and a tap", SLOW, async () => {
    const sandbox = newSandbox();
    sandbox.write("home/report.txt", "all is well");
    const phone = { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true };
    const { page } = await openWithProjects(sandbox, [], phone);
    await inboxRow(page, "here").tap();
    await button(detail(page), "Terminal").tap();
    const terminal = page.getByRole("region", { name: "here", exact: true });
    await show(terminal, "echo report.txt");
    await button(page, "Ctrl").tap();
    const downloaded = page.waitForEvent("download");
    await terminal.locator(".xterm-screen").tap({ position: { x: 30, y: 8 } });
    expect((await downloaded).suggestedFilename()).toBe("report.txt");
    await page.getByRole("button", { name: "Ctrl", pressed: false, exact: true }).waitFor();
  });

  test("may be a program's link, and is looked for only under the pointer", async () => {
    const { supervisor, page } = await openScripted((script) => {
      script.push("workspace", workspace([node("a")]));
      script.answers["editor.findPaths"] = ({ paths }) => ({
        ok: true,
        found: paths.map((path) => (path === "/a b.txt" ? { path, kind: "file" } : null)),
      });
      script.answers["editor.open"] = () => ({ ok: false, reason: "No editor was found." });
    });
    await eventually(() => supervisor.streams.size).toBe(1);
    const link = (address: string, text: string) => `\x1b]8;;${address}\x1b\\${text}\x1b]8;;\x1b\\\r\n`;
    const links = [
      link("file:///gone", "gone"),
      link("javascript:alert(1)", "script"),
      link("file:///a%20b.txt#4", "notes"),
    ];
    supervisor.print("a", `${links.join("")}src/a.ts:1`);
    await eventually(() => linesOf(nodes(page))).toContain("src/a.ts:1");
    expect(supervisor.callsOf("editor.findPaths")).toEqual([]);

    for (const text of ["gone", "script", "notes"]) await clickOn(nodes(page), text);
    await page.getByText("No editor was found.").waitFor();
    expect(supervisor.callsOf("editor.open")).toEqual([{ machine: "local", path: "/a b.txt", line: 4 }]);
    expect(page.context().pages()).toHaveLength(1);
  });
});
