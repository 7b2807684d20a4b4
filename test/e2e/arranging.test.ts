import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { tell } from "../support/stand-ins.ts";
import { describeIn } from "../support/windows.ts";
import { addIdleAgent, startApp, startWithAgents } from "./app.ts";
import { node, workspace } from "./samples.ts";
import {
  boxOf,
  button,
  drag,
  enter,
  eventually,
  keyboardIn,
  linesOf,
  nodes,
  nodeTitled,
  promptIn,
  runCommand,
} from "./screen.ts";
import { openScripted } from "./scripted.ts";

/** Where each node lies on the canvas, whatever the camera does. */
const places = (page: Page) =>
  nodes(page).evaluateAll((all) =>
    all.map(({ style }) => new DOMMatrix(style.transform)).map(({ e, f }) => [e, f]),
  );

describeIn("chromium", "a canvas of many", () => {
  test("a maximised node fills the window, alone attached, and returns to its place and size", async () => {
    const { page, sandbox } = await startApp("chromium");
    await promptIn(nodes(page));
    const [name = ""] = await sandbox.sessionNames();
    const second = await sandbox.json("new", "--title", "second");
    await promptIn(nodeTitled(page, "second"));
    const columns = async () => Number(await sandbox.format(name, "#{window_width}"));
    const [before, columnsBefore] = [await boxOf(nodes(page).first()), await columns()];

    await keyboardIn(nodes(page).first());
    await page.keyboard.press("Control+Shift+Enter");
    const maximised = page.locator(".maximised-node");
    await keyboardIn(maximised);
    await eventually(columns).toBeGreaterThan(columnsBefore * 1.5);
    await eventually(() => sandbox.format(second.name, "#{session_attached}")).toBe("0");
    await enter(maximised, "echo large-$((1 + 1))");
    await eventually(() => linesOf(maximised)).toContain("large-2");

    await page.keyboard.press("Control+Shift+Enter");
    await keyboardIn(nodes(page).first());
    await eventually(columns).toBe(columnsBefore);
    await eventually(() => linesOf(nodes(page).first())).toContain("large-2");
    expect(await boxOf(nodes(page).first())).toEqual(before);
  });

  test("many are selected and moved by mouse or keyboard, tidied, and put back", async () => {
    const { page, sandbox } = await startApp("chromium");
    await promptIn(nodes(page));
    for (const title of ["b", "c", "d"]) await sandbox.json("new", "--title", title);
    await eventually(() => nodes(page).count()).toBe(4);
    const grid = await places(page);
    await button(page, "Fit view").click();
    await promptIn(nodeTitled(page, "d"));

    const [c, d] = [await boxOf(nodeTitled(page, "c")), await boxOf(nodeTitled(page, "d"))];
    await page.keyboard.down("Shift");
    await drag(page, { x: c.x - 10, y: c.y + 40 }, { x: d.x + 60 - c.x, y: 40 });
    await page.keyboard.up("Shift");
    await eventually(() => page.locator(".react-flow__node.selected").count()).toBe(2);
    await drag(page, { x: c.x + 120, y: c.y + 10 }, { x: 60, y: 30 });
    const dragged = await places(page);
    const moves = dragged.map(([x], index) => x - grid[index][0]);
    expect(moves).toEqual([0, 0, moves[2], moves[2]]);
    expect(moves[2]).toBeGreaterThan(60);

    await nodeTitled(page, "b").focus();
    await page.keyboard.press("Control+A");
    await page.keyboard.press("Space");
    await nodeTitled(page, "c").focus();
    await page.keyboard.press("ArrowDown");
    const nudged = dragged.map(([x, y], index) => [x, index === 1 ? y : y + 24]);
    await eventually(() => places(page)).toEqual(nudged);
    await page.keyboard.press("Escape");

    await button(page, "Tidy into a grid").click();
    await eventually(() => places(page)).toEqual(grid);
    await runCommand(page, "Undo tidy");
    await eventually(() => places(page)).toEqual(nudged);
    await page.reload();
    await eventually(() => places(page)).toEqual(nudged);
  });

  test("from afar a node is a card that holds no pty, and the minimap shows its turn", async () => {
    const { page, sandbox } = await startWithAgents("chromium");
    const asking = await addIdleAgent(sandbox, "asking");
    await tell(sandbox, asking.name, ["go on", "ask"]);
    await sandbox.json("new", "--title", "third");
    await page.locator(".minimap-node[data-turn=needs-you] path").waitFor();

    await button(page, "Fit view").click();
    const card = nodeTitled(page, "asking").locator(".node-card");
    await eventually(async () => {
      await button(page, "Zoom out").click();
      return card.count();
    }).toBe(1);
    await eventually(() => card.innerText()).toMatch(/asking.*Claude Code · needs you.*\d+ MB.*did ask/s);
    await eventually(async () => (await sandbox.tmux("node-terminal", "list-clients")).stdout).toBe("");
    expect(await page.locator(".xterm").count()).toBe(0);

    await sandbox.type(asking.name, "done");
    await eventually(() => card.innerText()).toMatch(/idle.*did done/s);
    await sandbox.type(asking.name, "hello");
    await card
      .getByText(/working/)
      .first()
      .waitFor();
    await sandbox.type(asking.name, "done");
    await card.getByRole("img", { name: /^Unread/ }).waitFor();
    await card.dblclick();
    await keyboardIn(nodeTitled(page, "asking"));
    await eventually(() => linesOf(nodeTitled(page, "asking"))).toContain("did done");
  });

  test("a node that cannot be drawn says so, and the others go on", async () => {
    const broken = node("broken", { frame: { x: 600, y: 0, width: 560, height: 320 }, state: "asleep" });
    const { page, supervisor } = await openScripted((script) =>
      script.push("workspace", workspace([node("a"), { ...broken, session: null }])),
    );
    await nodeTitled(page, "broken").getByText("This node could not be drawn").waitFor();
    await eventually(() => supervisor.streams.has("a")).toBe(true);
    supervisor.print("a", "still here");
    await eventually(() => linesOf(nodeTitled(page, "a"))).toContain("still here");

    supervisor.push("workspace", workspace([node("a"), broken]));
    await button(page, "Try again").click();
    await button(nodeTitled(page, "broken"), "Wake").waitFor();
  });
});
