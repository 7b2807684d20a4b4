import { expect, test } from "vitest";
import { tell } from "../support/stand-ins.ts";
import { describeIn } from "../support/windows.ts";
import { addIdleAgent, startWithAgents } from "./app.ts";
import { button, eventually, nodeTitled, pill } from "./screen.ts";

describeIn("chromium", "the budget in the window", () => {
  test("is set in the panel, whose queue is reordered and cancelled, and a node that does not fit asks in place", async () => {
    const { page, sandbox } = await startWithAgents("chromium");
    const [sleeper, busy] = [
      await addIdleAgent(sandbox, "sleeper", 200),
      await addIdleAgent(sandbox, "busy", 200),
    ];
    await sandbox.json("sleep", sleeper.name);
    await tell(sandbox, busy.name, ["work"]);

    await pill(page).click();
    const bar = page.getByRole("region", { name: "Budget" });
    await bar.getByLabel("Budget").fill("lots");
    await page.keyboard.press("Enter");
    await bar.getByText(/Not saved/).waitFor();
    await bar.getByLabel("Budget").fill("300 mb");
    await page.keyboard.press("Enter");
    await bar.getByText(/ of 300 MB/).waitFor();

    for (const title of ["one", "two", "three"])
      await sandbox.json("new", "--title", title, "--prompt", `<b>${title}</b>`, "--", "claude");
    const rows = bar.getByRole("listitem");
    const titles = () => rows.locator("strong").allTextContents();
    await eventually(titles).toEqual(["one", "two", "three"]);
    await rows.getByText("<b>two</b>").waitFor();
    await button(rows.last(), "Move to the head").dblclick();
    await eventually(titles).toEqual(["three", "one", "two"]);
    await button(rows.nth(1), "Cancel this prompt").dblclick();
    await eventually(titles).toEqual(["three", "two"]);
    expect(await pill(page).textContent()).toMatch(/of 300 MB · 2 awake · 4 asleep 2 queued/);
    await page.keyboard.press("Escape");

    await button(page, /^Fit/).click();
    await nodeTitled(page, "two").getByText("not started", { exact: true }).waitFor();
    const node = nodeTitled(page, "sleeper");
    await button(node, "Wake").focus();
    await page.keyboard.type("never push");
    await node.getByText("There is no room for it").waitFor();
    await page.keyboard.type(" to main\n");
    await eventually(async () => (await sandbox.json("budget")).queue.map(({ title }) => title)).toEqual([
      "sleeper",
      "three",
      "two",
    ]);
    await button(node, "Wake anyway").click();
    await eventually(() => sandbox.screen(sleeper.name)).toContain("did never push to main\n");
  });
});
