import type { Locator, Page } from "playwright-core";
import { expect, test } from "vitest";
import { failure } from "../../src/protocol/reply.ts";
import { tell } from "../support/stand-ins.ts";
import { describeIn } from "../support/windows.ts";
import { addIdleAgent, startWithAgents } from "./app.ts";
import { expectAccessible } from "./axe.ts";
import { memoryAt, node, project, workspace } from "./samples.ts";
import {
  button,
  confirmation,
  eventually,
  goTo,
  inboxRow,
  keyboardIn,
  nodes,
  nodeTitled,
  panel,
  pill,
  promptIn,
  runCommand,
  sheet,
} from "./screen.ts";
import { openScripted } from "./scripted.ts";

async function visit(page: Page, command: string, ready: Locator): Promise<void> {
  await runCommand(page, command);
  await expectAccessible(command, ready);
  await page.keyboard.press("Escape");
  await ready.first().waitFor({ state: "detached" });
}

async function startBusyCanvas() {
  const { page, sandbox } = await startWithAgents("chromium");
  const asking = await addIdleAgent(sandbox, "asking");
  await tell(sandbox, asking.name, ["go on", "ask"]);
  await addIdleAgent(sandbox, "idle");
  await sandbox.json("sleep", (await addIdleAgent(sandbox, "dozing")).name, "--force");
  await sandbox.orphan("nt-found");
  await button(page, "Fit view").click();
  await button(nodeTitled(page, "dozing"), "Wake").waitFor();
  return page;
}

const SLOW = { timeout: 180_000 };

describeIn("chromium", "accessibility", () => {
  test("axe finds nothing serious on the canvas, its menus or the inbox", SLOW, async () => {
    const page = await startBusyCanvas();
    await button(page, "Zoom in").click();
    await goTo(page, "idle");
    await expectAccessible("canvas", page.locator(".minimap"));
    await visit(page, "Find in terminal", page.getByRole("search"));
    await visit(page, "Resume a conversation", page.locator(".popover-menu li"));
    await visit(page, "New task", page.getByLabel("Flags"));
    await button(page, "Actions for Home").click();
    await expectAccessible("project menu", page.getByRole("menuitem"));
    await page.keyboard.press("Escape");
    await runCommand(page, "Maximise");
    await expectAccessible("maximised", page.locator(".maximised .xterm"));
    await runCommand(page, "Maximise");
    await button(page, "Zoom out").click({ clickCount: 5 });
    await expectAccessible("cards", page.getByText("did ask"));
    await runCommand(page, "Show or hide the sidebar");
    await runCommand(page, "Show or hide the inbox");
    await inboxRow(page, "asking").click();
    await expectAccessible("inbox and sidebar", page.getByRole("region", { name: "Question" }));
  });

  test("axe finds nothing serious in the panel, the palette or any dialog", SLOW, async () => {
    const page = await startBusyCanvas();
    await visit(page, "Settings", page.locator(".setting"));
    await visit(page, "History and log", page.locator(".log tbody tr"));
    await visit(page, "Keyboard shortcuts", sheet(page, "Keyboard shortcuts"));
    await visit(page, "New project", page.getByText("Create project"));
    await visit(page, "Sleep all sessions", confirmation(page));

    await page.keyboard.press("Control+Shift+P");
    await expectAccessible("palette", page.getByRole("option"));
    await page.keyboard.type("did hello\n");
    await expectAccessible("text search", page.getByText("Found in 3 sessions."));
    await page.getByRole("combobox").fill("nowhere");
    await page.keyboard.press("Enter");
    await expectAccessible(
      "fruitless search",
      page.getByText("Found in 0 sessions. Not searched: 1 session with no node."),
    );
    await page.keyboard.press("Escape");

    await pill(page).click();
    await button(page, "Processes of asking").click();
    await expectAccessible("panel", panel(page).getByText("Conversation:"));
    await button(panel(page), "End asking").click();
    await expectAccessible("ending", confirmation(page));
    await button(page, "Cancel").click();
    await button(page, "Free memory…").click();
    await expectAccessible("free", page.getByText("Agents left alone"));
  });

  test("axe finds nothing serious where things are empty or have failed", SLOW, async () => {
    const { page, supervisor } = await openScripted((script) => {
      script.answers["machine.sweep"] = () => failure("tmux did not answer.");
      script.push("memory", memoryAt(0.95));
      script.push("notices", [
        { id: "ptys", urgent: true, title: "Few ptys are left", text: "api has most." },
      ]);
    });
    await expectAccessible("empty canvas", page.getByText("No terminals here yet"));
    await button(page, "Start a terminal").click();
    const states = ["starting", "exited", "unreachable"] as const;
    const frameAt = (index: number) => ({ x: index * 400, y: 0, width: 380, height: 320 });
    supervisor.push(
      "workspace",
      workspace(states.map((state, at) => node(state, { state, frame: frameAt(at) }))),
    );
    await expectAccessible("node states", page.getByText("Could not start a terminal"));
    await visit(page, "Session memory", page.getByText("Could not measure"));
    supervisor.push("workspace", workspace([], [project({ open: false })]));
    await expectAccessible("no open project", button(page, "1 closed project"));
    supervisor.refusal = "The database is damaged.";
    supervisor.dropConnections();
    await expectAccessible("refusal", page.getByText("The database is damaged."));
  });

  test("with reduced motion, nothing that is busy moves", async () => {
    const { page } = await openScripted((script) =>
      script.push("workspace", workspace([node("a", { state: "starting" })])),
    );
    const running = () => page.evaluate(() => document.getAnimations().length);
    await page.getByText("Starting…").waitFor();
    await eventually(running).toBe(0);
    await page.emulateMedia({ reducedMotion: "no-preference" });
    await eventually(running).toBeGreaterThan(0);
  });

  test("Tab leads from a terminal through every control with a visible focus, and back", async () => {
    const { page } = await startWithAgents("chromium");
    await promptIn(nodes(page));
    await keyboardIn(nodes(page));
    await page.keyboard.press("Control+F6");
    const visited: string[] = [];
    while (visited.at(-1) !== "Sessions sidebar" && visited.length < 50) {
      const { name, outline } = await page.locator(":focus").evaluate((focused) => ({
        name: focused.ariaLabel ?? focused.textContent.trim(),
        outline: getComputedStyle(focused).outlineStyle,
      }));
      expect(outline, name).not.toBe("none");
      visited.push(name);
      await page.keyboard.press("Shift+Tab");
    }
    expect(visited).toEqual(expect.arrayContaining(["Settings", "New terminal", "Sessions sidebar"]));
    await page.keyboard.press("Control+Shift+BracketRight");
    await keyboardIn(nodes(page));
  });
});
