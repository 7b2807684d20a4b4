import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { failure } from "../../src/protocol/reply.ts";
import { makeRepository, writeFiles } from "../support/repository.ts";
import { describeIn } from "../support/windows.ts";
import { startWithAgents } from "./app.ts";
import { expectAccessible } from "./axe.ts";
import { node, status, workspace } from "./samples.ts";
import {
  button,
  confirmation,
  detail,
  eventually,
  inboxLines,
  inboxRow,
  runCommand,
  sheet,
} from "./screen.ts";
import { openScripted } from "./scripted.ts";

const NOTHING = {
  ok: true,
  reply: null,
  question: null,
  questionId: null,
  asksPermission: false,
  options: [],
  warnings: [],
};
const asking = (question: string, questionId: string) => ({
  ...NOTHING,
  question,
  questionId,
  asksPermission: true,
});
const finished = (id: string, at: number) => status(id, { turn: "idle", unread: { kind: "finished", at } });

async function openInbox(statuses) {
  const { page, supervisor } = await openScripted((script) => {
    script.push("workspace", workspace(statuses.map(({ nodeId }) => node(nodeId))));
    script.push("sessions", statuses);
    script.answers["turn.read"] = () => NOTHING;
  });
  await button(page, "Inbox").click();
  await page.getByRole("option").first().waitFor({ state: "attached" });
  return { page, supervisor };
}

describeIn("chromium", "the inbox", () => {
  test("it groups by what is wanted of the user", async () => {
    const { page } = await openInbox([
      status("shell", { changes: { files: 0, added: 0, removed: 0 } }),
      status("queued", { asleep: true, queued: 1 }),
      status("working", { turn: "working", queued: 1 }),
      status("slept", { asleep: true, unread: { kind: "finished", at: 1 } }),
      status("crashed", { crashedAt: 1 }),
      status("asks", { turn: "needs-you" }),
    ]);
    await eventually(() => inboxLines(page)).toEqual([
      ...["Needs you", "asks", "Crashed", "crashed", "Finished and unread", "slept"],
      ...["Working", "working", "Queued", "queued", "The rest", "shell"],
    ]);
    expect(await page.getByText("no changes").count()).toBe(1);
  });

  test("no row moves under the pointer, and the key stays with its row", async () => {
    const { page, supervisor } = await openInbox([finished("a", 1), finished("b", 2), finished("c", 3)]);
    await inboxRow(page, "b").hover();
    supervisor.push("sessions", [finished("b", 2), status("c", { turn: "needs-you" }), finished("d", 0)]);
    await eventually(() => inboxLines(page)).toEqual([
      "Finished and unread",
      "This session has ended.",
      "b",
      "c",
      "New",
      "d",
    ]);
    await page.mouse.down();
    await page.mouse.up();
    await page.mouse.move(900, 500);
    await eventually(() => inboxLines(page)).toEqual(["Needs you", "c", "Finished and unread", "d", "b"]);

    supervisor.answers["session.markRead"] = () => ({ ok: true });
    await page.keyboard.press("ArrowUp");
    await page.keyboard.press("Control+Shift+K");
    await eventually(() => supervisor.callsOf("session.markRead")).toEqual([
      { session: status("d").ref, at: 0 },
    ]);
    supervisor.push("sessions", [finished("b", 2), status("d", { turn: "idle" })]);
    await eventually(() => inboxLines(page)).toEqual(["Finished and unread", "d", "b"]);
    await page.keyboard.press("ArrowDown");
    await detail(page).getByRole("heading", { name: "b", exact: true }).waitFor();
    await eventually(() => inboxLines(page)).toEqual(["Finished and unread", "b", "The rest", "d"]);
    expect(supervisor.callsOf("node.wake")).toEqual([]);
  });

  test("an answer is for the question that has been in view to its end, and a second key is not for the next", async () => {
    const { page, supervisor } = await openInbox([status("a", { turn: "needs-you" })]);
    supervisor.answers["turn.read"] = () => asking(`${"echo\n".repeat(200)}rm \u202ethe end`, "first");
    supervisor.answers["turn.answer"] = () => {
      supervisor.answers["turn.read"] = () => asking("rm -r everything", "second");
      return { ok: true, question: "" };
    };
    await page.clock.install();
    await inboxRow(page, "a").click();
    await detail(page).getByText("rm �the end").waitFor();
    await page.clock.runFor(5000);
    await page.keyboard.type("ayY1");
    await page.keyboard.press("Control+Shift+Y");
    expect(await button(page, "Allow once").isEnabled()).toBe(false);

    await button(page, "Allow once").scrollIntoViewIfNeeded();
    await eventually(() => button(page, "Allow once").isEnabled()).toBe(true);
    await page.clock.pauseAt((await page.evaluate(() => Date.now())) + 5000);
    await button(page, "Allow once").dblclick();
    await page.getByText("Allowed once.").waitFor();
    await eventually(() => page.clock.runFor(50).then(() => page.getByText("rm -r everything").count())).toBe(
      1,
    );
    await page.keyboard.press("Control+Shift+Y");
    await page.clock.resume();
    await eventually(() => button(page, "Allow once").isEnabled()).toBe(true);
    expect(supervisor.callsOf("turn.answer")).toEqual([
      { session: status("a").ref, answer: "allow", questionId: "first" },
    ]);
  });

  test("a reply is Markdown that runs nothing and fetches nothing, and one that could not be sent is kept", async () => {
    const { page, supervisor } = await openInbox([finished("a", 1)]);
    const there = `${page.url()}fetched`;
    const reply = `**bold** <img src="${there}" onerror="alert(1)"> ![chart](${there}) [run](javascript:alert(1)) [file](file:///etc/passwd) [page](${there})`;
    supervisor.answers["turn.read"] = () => ({ ...NOTHING, reply });
    supervisor.answers["session.markRead"] = () => ({ ok: true });
    supervisor.answers["prompt.send"] = () => failure("The disk is full.");
    await page.keyboard.press("ArrowDown");
    const drawn = page.locator(".markdown");
    await drawn.getByText('<img src="').waitFor();
    expect(
      await drawn
        .locator("*")
        .evaluateAll((all) => all.map((each) => `${each.localName} ${each.href ?? ""}`.trim())),
    ).toEqual(["p", "strong", "span", `a ${there}`]);

    await page.keyboard.type("\ngo on\n");
    await page.getByText("The disk is full.").waitFor();
    expect(await page.getByLabel("Reply to a").inputValue()).toBe("go on");
  });

  test("a task that is being set up outlasts a reload, and its branch has no secret", async () => {
    const { page, sandbox } = await startWithAgents("chromium", (box) => {
      const { folder } = makeRepository(box);
      const setup = [{ folder, command: "until [ -e ~/go ]; do sleep 0.1; done" }];
      box.write("profile/settings.json", JSON.stringify({ "worktree.setup": setup, "budget.memory": "off" }));
    });
    const bar = page.getByRole("list", { name: "Tasks that have not started" });
    await button(page, "New task").click();
    await page.keyboard.type("quickly use password=hunter2 here");
    await page.getByRole("checkbox").check();
    await page.getByRole("combobox", { name: "Folder" }).fill("~/shop");
    await page.getByLabel("Flags").press("Enter");
    await sheet(page, "New task").waitFor({ state: "detached" });
    await bar.getByText("Being set up").waitFor();
    await page.reload();
    await bar.getByText("quickly use password=hunter2 here").waitFor();
    await button(page, "New task").click();
    await page.getByRole("checkbox", { checked: true }).waitFor();
    await page.keyboard.press("Escape");
    sandbox.write("home/go", "");
    await bar.waitFor({ state: "detached" });
    expect((await sandbox.json("worktrees")).worktrees).toMatchObject([
      { branch: expect.stringMatching(/^quickly-use-\w{4}$/) },
    ]);
  });

  test("a task that is refused keeps its prompt, its choices are remembered, and its worktree is discarded only by name", async () => {
    const { page, sandbox } = await startWithAgents("chromium", (box) => void makeRepository(box));
    const dialog = sheet(page, "New task");
    await button(page, "Inbox").click();
    await page.keyboard.press("Control+Shift+A");
    await dialog.getByLabel("Prompt").fill("quickly mend the cart");
    await dialog.getByLabel("Flags").fill("--hold 1");
    await dialog.getByRole("checkbox").check();
    await dialog.getByLabel("Branch").fill("cart");
    await button(dialog, "Start").click();
    await dialog.getByText("is in no git repository").waitFor();
    await page.reload();
    await button(page, "Inbox").click();
    await button(page.getByRole("list", { name: "Tasks that have not started" }), "Open").click();
    await dialog.getByRole("combobox", { name: "Folder" }).fill("~/shop");
    await button(dialog, "Start").dblclick();
    await inboxRow(page, "quickly mend the cart").getByText("20 tokens").click();
    expect(await sandbox.sessionNames()).toHaveLength(2);

    await page.reload();
    await button(page, "New task").click();
    await eventually(() =>
      dialog.locator("textarea, .text-field").evaluateAll((all) => all.map(({ value }) => value)),
    ).toEqual(["", "--hold 1", "~/shop", "", ""]);
    await page.keyboard.press("Escape");
    expect((await sandbox.run("grep", ["-rl", "hold 1", sandbox.profile])).stdout).toBe("");

    const worktree = join(sandbox.home, "shop.worktrees/cart");
    writeFiles(worktree, { "a.txt": "one\n<b>2</b>\n", "logo.png": Buffer.from([0]) });
    await button(page, "Inbox").click();
    await inboxRow(page, "cart").click();
    await button(detail(page), "Changes").click();
    await sheet(page, "Changes").getByText("Not drawn. It is binary").waitFor();
    await button(page, "Comment on the removed line 2 of a.txt").click();
    await page.keyboard.type("why");
    for (const [width, shell] of [
      [375, ".phone"],
      [1280, ".top-bar"],
    ] as const) {
      await page.setViewportSize({ width, height: 800 });
      await page.locator(shell).waitFor();
      expect(await page.getByLabel("Comment", { exact: true }).inputValue()).toBe("why");
    }
    await page.keyboard.press("Escape");
    await expectAccessible("changes", page.getByText("Send or discard this comment first."));
    await button(page, "Discard").click();
    await page.keyboard.press("Escape");

    await button(detail(page), "End and remove worktree…").click();
    await button(confirmation(page), "End session").click();
    await confirmation(page).getByText("a.txt\nlogo.png").waitFor();
    await page.keyboard.press("Enter");
    await page.getByText(`The worktree ${worktree} stays.`).waitFor();
    await runCommand(page, "Worktrees");
    await button(page, "Remove the worktree of cart").click();
    await button(confirmation(page), "Discard and remove").click();
    await page.getByText("No worktrees").waitFor();
    expect(existsSync(worktree)).toBe(false);
  });
});
