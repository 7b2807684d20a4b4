import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { describeIn } from "../support/windows.ts";
import { startApp } from "./app.ts";
import {
  activeTab,
  boxOf,
  button,
  confirmation,
  drag,
  enter,
  eventually,
  keyboardIn,
  linesOf,
  nodes,
  nodeTitled,
  panel,
  pill,
  projectAction,
  promptIn,
  rename,
  row,
} from "./screen.ts";

describeIn("chromium", "the canvas", () => {
  test("a project is made, renamed, closed, reopened, travelled to and deleted", async () => {
    const app = await startApp("chromium");
    const { page } = app;
    const home = await activeTab(page);
    const folder = join(app.sandbox.home, "shop front");
    mkdirSync(folder);

    await button(page, "New project").click();
    await page.getByRole("combobox", { name: "Folder" }).fill("~/missing");
    await page.keyboard.press("Enter");
    await page.getByRole("dialog").getByRole("alert").waitFor();
    await page.getByRole("combobox", { name: "Folder" }).fill("~/sho");
    await page.getByRole("option", { name: "shop front" }).click();
    await button(page, "Create project").click();
    await eventually(() => activeTab(page)).toBe("shop front");
    await keyboardIn(nodes(page));
    await rename(nodes(page), "server");
    await enter(nodes(page), 'basename "$PWD"; sleep 600');
    await eventually(() => linesOf(nodes(page))).toContain("shop front");

    await projectAction(page, "shop front", "Rename");
    await page.getByLabel("Project name").fill("shop");
    await page.keyboard.press("Enter");
    await projectAction(page, "shop", "Close");
    await eventually(() => activeTab(page)).toBe(home);
    await button(page, "1 closed project").click();
    await button(page, "Reopen shop").click();
    await eventually(() => activeTab(page)).toBe("shop");

    await promptIn(nodeTitled(page, "server"));
    await page.mouse.move(5, 300);
    await page.mouse.wheel(0, -3000);
    await page.locator(".xterm").waitFor({ state: "detached" });
    await projectAction(page, "shop", "Close");
    await eventually(() => activeTab(page)).toBe(home);
    await pill(page).click();
    expect(await row(page, "server").innerText()).toContain("shop (closed) · +1 child process");
    await button(panel(page), "server").click();
    await keyboardIn(nodeTitled(page, "server"));
    const arrived = await boxOf(nodeTitled(page, "server"));
    expect(arrived.y + arrived.height).toBeLessThan((await boxOf(pill(page))).y);

    await projectAction(page, "shop", "Delete");
    expect(await confirmation(page).innerText()).toContain("1 node");
    expect(await app.sandbox.sessionNames()).toHaveLength(2);
    await button(page, "Delete project").click();
    await eventually(() => activeTab(page)).toBe(home);
    expect(await app.sandbox.sessionNames()).toHaveLength(1);
  });

  test("a node keeps its title, place and size through a crash", async () => {
    const app = await startApp("chromium");
    const { page } = app;
    await rename(nodes(page), "build; #(echo) <i>");
    const before = await boxOf(nodes(page));
    const columns = async () =>
      (await app.sandbox.tmux("node-terminal", "list-windows", "-a", "-F", "#{window_width}")).stdout;
    await promptIn(nodes(page));
    const columnsBefore = Number(await columns());

    await drag(page, { x: before.x + before.width, y: before.y + before.height }, { x: -200, y: -100 });
    const title = await boxOf(nodes(page).getByRole("heading"));
    await drag(page, { x: title.x + 10, y: title.y + title.height / 2 }, { x: -120, y: 60 });
    await page.locator(".xterm").click();
    await page.keyboard.press("Control+F6");
    await page.keyboard.press("ArrowRight");
    const after = await boxOf(nodes(page));
    expect(after.width - before.width).toBeCloseTo(-200, -1);
    expect(after.x - before.x).toBeCloseTo(-96, -1);
    expect(after.y - before.y).toBeCloseTo(60, -1);
    await eventually(async () => Number(await columns())).toBeLessThan(columnsBefore - 20);

    // A sweep is answered after everything that was sent before it.
    await pill(page).click();
    await row(page, "build; #(echo) <i>").waitFor();
    const restarted = await app.crashAndRestart();
    await eventually(() => nodeTitled(restarted, "build; #(echo) <i>").boundingBox()).toEqual(after);
  });

  test("a node's × asks only when more than a shell runs, and an exited shell restarts", async () => {
    const app = await startApp("chromium");
    const { page } = app;
    await rename(nodes(page), "busy");
    await enter(nodes(page), "exit");
    await button(page, "Restart").click();
    await keyboardIn(nodes(page));
    await enter(nodes(page), "sh -c 'echo started; exec sleep 600'");
    await eventually(() => linesOf(nodes(page))).toContain("started");

    await button(page, "New terminal").click();
    await keyboardIn(nodes(page).nth(1));
    await rename(nodes(page).nth(1), "idle");
    await promptIn(nodeTitled(page, "idle"));
    await button(nodeTitled(page, "idle"), "End terminal idle").click();
    await nodeTitled(page, "idle").waitFor({ state: "detached" });
    expect(await app.sandbox.sessionNames()).toHaveLength(1);

    await button(page, "Fit view").click();
    await button(page, "End terminal busy").click();
    expect(await confirmation(page).innerText()).toContain("sleep 600");
    await button(page, "End session").click();
    await page.getByText("No terminals here yet").waitFor();
    expect(await app.sandbox.sessionNames()).toEqual([]);

    await page.mouse.dblclick(100, 120);
    await promptIn(nodes(page));
    expect(await boxOf(nodes(page))).toMatchObject({ x: 100, y: 120 });
  });

  test("does not slide when something past its edge is brought into view", async () => {
    const { page } = await startApp("chromium");
    await promptIn(nodes(page));
    const { x, y } = await boxOf(nodes(page));
    await drag(page, { x: x + 200, y: y + 16 }, { x: 600, y: 0 });
    const places = await button(nodes(page), /^End terminal /).evaluate((cross) => {
      const before = cross.getBoundingClientRect().x;
      cross.scrollIntoView();
      return { before, after: cross.getBoundingClientRect().x, edge: innerWidth };
    });
    expect(places.before).toBeGreaterThan(places.edge);
    expect(places.after).toBe(places.before);
  });

  test("an adopted orphan becomes a working terminal", async () => {
    const app = await startApp("chromium");
    const { page } = app;
    await app.sandbox.orphan("nt-found", "exec bash --norc", "nodeterm-rmt");
    await pill(page).click();
    await button(page, "Adopt nt-found").click();
    await eventually(() => nodes(page).count()).toBe(2);
    await panel(page).getByText("no node").waitFor({ state: "detached" });
    await page.keyboard.press("Escape");
    await enter(nodes(page).nth(1), "tmux display -p 'in #S'");
    await eventually(() => linesOf(nodes(page).nth(1))).toContain("in nt-found");
  });
});
