import { expect, test } from "vitest";
import { isRunning } from "../support/sandbox.ts";
import { installStandIns, ready, tell } from "../support/stand-ins.ts";
import { describeIn, EDITIONS } from "../support/windows.ts";
import { addIdleAgent, startWithAgents } from "./app.ts";
import {
  button,
  confirmation,
  detail,
  enter,
  eventually,
  goTo,
  inboxRow,
  keyboardIn,
  linesOf,
  nodes,
  nodeTitled,
  panel,
  pill,
  row,
  sheet,
} from "./screen.ts";

for (const edition of EDITIONS) {
  describeIn(edition, "sleep and wake", () => {
    test("a node sleeps with its last screen, and a click or a key resumes its conversation", async () => {
      const { page, sandbox } = await startWithAgents(edition);
      const { name, id } = await addIdleAgent(sandbox, "review");
      const node = await goTo(page, "review");
      const byClick = () => node.locator(".sleeping-screen").click();
      const byKey = () => node.press("Enter");

      for (const [wake, lastLine] of [
        [byClick, "did hello"],
        [byKey, "1 earlier turns"],
      ] as const) {
        await button(node, "Sleep review").click();
        await node.getByText("Put to sleep by you, just now").waitFor();
        expect(await sandbox.sessionNames()).not.toContain(name);
        await eventually(async () => (await linesOf(node)).join("")).toContain(lastLine);
        await wake();
        await keyboardIn(node);
        await eventually(() => sandbox.screen(name)).toContain(`ready ${id} with 1 earlier turns`);
        await node.getByText("idle", { exact: true }).waitFor();
      }

      await button(page, "History and log").click();
      const log = sheet(page, "History").getByRole("table");
      await eventually(() => log.locator(".log-action").allInnerTexts()).toEqual([
        "Woke",
        "Slept",
        "Woke",
        "Slept",
      ]);
      expect(await log.getByRole("row").last().innerText()).toMatch(
        /review\s+you\s+It was asked for\.\s+[\d.]+ MB/,
      );
    });
  });
}

describeIn("chromium", "sleep's refusals, failures and the reaper", () => {
  test("a row refuses to lose a background job until it is forced", async () => {
    const { page, sandbox } = await startWithAgents("chromium");
    const { name } = await addIdleAgent(sandbox, "train");
    await tell(sandbox, name, ["job"]);
    const job = await sandbox.pidFrom("job");
    await pill(page).click();
    await button(panel(page), "Sleep train").click();
    await confirmation(page).getByText(`background job: sleep (pid ${job})`).waitFor();
    expect(isRunning(job)).toBe(true);
    await button(page, "Force sleep").click();
    await panel(page).getByText("Put “train” to sleep").waitFor();
    expect(isRunning(job)).toBe(false);
  });

  test("the End dialog offers sleep first, and the inbox and Wake all bring nodes back", async () => {
    const { page, sandbox } = await startWithAgents("chromium");
    const agents = { one: await addIdleAgent(sandbox, "one"), two: await addIdleAgent(sandbox, "two") };
    await button(page, "Inbox").click();
    for (const title of Object.keys(agents)) {
      await inboxRow(page, title).click();
      await button(detail(page), "End").click();
      await eventually(() => confirmation(page).getByRole("button").allInnerTexts()).toEqual([
        "Sleep",
        "Cancel",
        "End session",
      ]);
      await button(page, "Sleep").click();
      await page.getByText(`Put “${title}” to sleep`).waitFor();
    }
    await inboxRow(page, "one").click();
    await button(detail(page), "Wake").click();
    expect(await ready(sandbox, agents.one.name)).toBe(agents.one.id);
    await button(page, "Wake all").click();
    await page.getByText("Woke 1 session.").waitFor();
    expect(await ready(sandbox, agents.two.name)).toBe(agents.two.id);
  });

  test("a failed resume says why, and can be tried again or give way to a shell", async () => {
    const { page, sandbox } = await startWithAgents("chromium");
    const { name, id } = await addIdleAgent(sandbox, "review");
    const node = await goTo(page, "review");
    async function failToWake() {
      await node.getByText("idle", { exact: true }).waitFor();
      await button(node, "Claude Code cannot be slept").waitFor({ state: "detached" });
      await button(node, "Sleep review").click();
      await button(node, "Wake").waitFor();
      sandbox.write("bin/claude", '#!/usr/bin/env node\nconsole.log("Not logged in"); process.exit(1);');
      await button(node, "Wake").click();
      await node.getByRole("alert").getByText(`The conversation ${id} is kept`).waitFor();
      await eventually(async () => (await linesOf(node)).join("")).toContain("Not logged in");
    }

    await failToWake();
    installStandIns(sandbox);
    await button(node, "Try again").click();
    expect(await ready(sandbox, name)).toBe(id);

    await failToWake();
    await button(node, "Open a shell instead").click();
    await button(confirmation(page), "Open a shell").click();
    await keyboardIn(node);
    await enter(node, "echo $((6 * 7))");
    await eventually(() => linesOf(node)).toContain("42");
  });

  test("a node whose folder has moved is pointed to it", async () => {
    const { page, sandbox } = await startWithAgents("chromium");
    sandbox.write("home/shop/file", "");
    const { name } = await sandbox.json("new", "--title", "review", "--cwd", "shop", "--", "codex");
    const id = await ready(sandbox, name);
    await tell(sandbox, name, ["hello", "done"]);
    const node = await goTo(page, "review");
    await sandbox.json("sleep", name);
    await sandbox.run("mv", ["shop", "store"]);
    await button(node, "Wake").click();
    await button(node, "It has moved…").click();
    await page.keyboard.press("End");
    await page.keyboard.type("stor");
    await page.getByRole("option", { name: "store" }).waitFor();
    await page.keyboard.type("e\n");
    expect(await ready(sandbox, name)).toBe(id);
    expect(await sandbox.screen(name)).toContain(`in ${sandbox.home}/store `);
  });

  test("under pressure the panel says why each is kept, and sleeps the idle agents that are not pinned", async () => {
    const { page, sandbox } = await startWithAgents("chromium");
    const kept = await addIdleAgent(sandbox, "kept");
    const idle = await addIdleAgent(sandbox, "resting");
    sandbox.write("profile/settings.json", '{ "reaper.minAvailableMb": 1000000000, "reaper.graceHours": 6 }');
    await pill(page).click();
    await button(panel(page), "Pin kept to keep it awake").click();
    await row(page, "kept").getByText("It is pinned.").waitFor();
    const advice = panel(page).locator(".message", { hasText: "the reaper must keep 3 sessions" });
    expect(await advice.innerText()).toMatch(/1 session, [\d.]+ MB: It is pinned\./);
    await button(advice, "Sleep 1 idle agent").click();
    await panel(page).getByText("Put “resting” to sleep").waitFor();
    expect(await sandbox.sessionNames()).toContain(kept.name);
    expect(await sandbox.sessionNames()).not.toContain(idle.name);
  });

  test("after the reaper acted the window is told, with Wake at hand", async () => {
    const { page, sandbox } = await startWithAgents("chromium");
    const shell = await nodes(page).getByRole("heading").innerText();
    await button(page, `Pin ${shell} to keep it awake`).click();
    await button(page, "Inbox").click();
    const { name, id } = await addIdleAgent(sandbox, "review");
    const settings = (reaper: object) => sandbox.write("profile/settings.json", JSON.stringify({ reaper }));
    settings({ graceHours: 0.0001, idleTimeoutHours: 0.0001 });
    await eventually(() => sandbox.json("reap").then(() => sandbox.sessionNames())).not.toContain(name);
    settings({});

    const told = page.getByText("The reaper put 1 session to sleep");
    await told.waitFor();
    await button(page, "Inbox").click();
    await nodeTitled(page, "review").getByText("Put to sleep by the reaper").waitFor();
    await button(page, "Wake “review”").click();
    expect(await ready(sandbox, name)).toBe(id);
    await told.waitFor({ state: "detached" });
  });
});
