import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Locator, Page } from "playwright-core";
import { expect, test } from "vitest";
import { newSandbox } from "../e2e/app.ts";
import { button, detail, inboxRow, sheet } from "../e2e/screen.ts";
import { connect } from "../support/client.ts";
import { shellIn, writeFiles } from "../support/repository.ts";
import type { Sandbox } from "../support/sandbox.ts";
import { describeIn, launchElectron, openInChromium } from "../support/windows.ts";
import { heardOf, steps } from "./prompting.ts";
import { AGENTS, prepareRigHome, sleepWhenIdle } from "./rig.ts";

const PHONE = { viewport: { width: 390, height: 760 }, isMobile: true, hasTouch: true };

async function pressUntil(page: Page, key: string, wanted: Locator): Promise<void> {
  for (let presses = 0; !(await wanted.count()); presses++) {
    expect(presses, `${key} never reached ${wanted}`).toBeLessThan(10);
    await page.keyboard.press(key);
  }
}

/** In Electron everything is done by keys, and on the phone by touch. */
const HANDS = {
  electron: {
    async open(box: Sandbox) {
      const { page } = await launchElectron(box);
      await button(page, "Inbox").waitFor();
      await page.keyboard.press("Control+Shift+I");
      return page;
    },
    newTask: (page: Page) => page.keyboard.press("Control+Shift+A"),
    async choose(page: Page, branch: string) {
      await inboxRow(page, branch).waitFor();
      await page.keyboard.press("Escape");
      await page.keyboard.press("Home");
      await pressUntil(page, "ArrowDown", inboxRow(page, branch).and(page.locator("[aria-selected=true]")));
    },
    async press(page: Page, name: string) {
      await expect.poll(() => button(detail(page), name).isEnabled()).toBe(true);
      await page.keyboard.press(
        `Control+Shift+${{ Deny: "X", "Allow once": "Y", Changes: "D", "Mark as read": "K" }[name]}`,
      );
    },
    async reply(page: Page, text: string) {
      await page.keyboard.press("Enter");
      await page.keyboard.type(`${text}\n`);
    },
    async comment(page: Page, line: string, text: string) {
      await button(page, line).waitFor();
      await pressUntil(page, "Tab", page.locator(".line-button:focus"));
      await pressUntil(page, "ArrowDown", button(page, line).and(page.locator(":focus")));
      await page.keyboard.type(`\n${text}\n`);
    },
  },
  chromium: {
    open: async (box: Sandbox) => openInChromium((await box.serve()).link, PHONE),
    newTask: (page: Page) => button(page, "New task").tap(),
    async choose(page: Page, branch: string) {
      if (await detail(page).isVisible()) await button(page, "Back to the list").tap();
      await inboxRow(page, branch).tap();
    },
    press: (page: Page, name: string) => button(detail(page), name).tap(),
    async reply(page: Page, text: string) {
      await detail(page).getByRole("textbox").fill(text);
      await button(page, "Send").tap();
    },
    async comment(page: Page, line: string, text: string) {
      await button(page, line).tap();
      await page.getByLabel("Comment", { exact: true }).fill(text);
      await button(sheet(page, "Changes"), "Send").tap();
    },
  },
};

for (const [edition, hands] of Object.entries(HANDS))
  describeIn(edition, "three tasks in three worktrees", () => {
    test.for(AGENTS.filter((agent) => agent !== "pi"))(
      "%s is denied, answered asleep and reviewed, with no terminal opened",
      async (agent) => {
        const box = newSandbox();
        const folder = await prepareRigHome(box);
        writeFiles(folder, { "notes.txt": "first\n" });
        shellIn(
          box,
          folder,
        )("git init -q; git add -A; git -c user.name=test -c user.email=test@localhost commit -qm first");
        await box.json("kill", (await box.json("new", "--cwd", folder)).name, "--yes");
        const page = await hands.open(box);
        page.setDefaultTimeout(60_000);
        await page.evaluate(() => {
          new MutationObserver(() => {
            window.sawTerminal ||= document.querySelector(".xterm") !== null;
          }).observe(document.body, { childList: true, subtree: true });
        });
        const supervisor = await connect(box);
        const taskOf = (word: string) =>
          supervisor.seen.sessions.find(({ branch }) => branch?.startsWith(word));
        const becomes = (word: string, wanted: object) =>
          expect.poll(() => taskOf(word), { timeout: 90_000 }).toMatchObject(wanted);
        const rowOf = async (word: string, wanted: object) => {
          await becomes(word, wanted);
          await hands.choose(page, taskOf(word).branch);
        };

        const edit = "echo second >>notes.txt";
        const prompts = [
          "Risky MOCK_SHELL",
          "Sleepy MOCK_ECHO **done** <b>here</b>",
          `Editing ${steps({ command: edit })}`,
        ];
        for (const prompt of prompts) {
          await hands.newTask(page);
          const dialog = sheet(page, "New task");
          await dialog.getByLabel("Prompt").fill(prompt);
          // The others remember these.
          if (prompt === prompts[0]) {
            await dialog.getByRole("combobox", { name: "Agent" }).selectOption(agent);
            await dialog.getByRole("checkbox").check();
          }
          await button(dialog, "Start").press("Enter");
          await dialog.waitFor({ state: "detached" });
          await becomes(prompt.split(" ")[0].toLowerCase(), { project: "project" });
        }

        await rowOf("risky", { turn: "needs-you", gist: "touch mock-shell-ran" });
        await detail(page)
          .getByRole("region", { name: "Question" })
          .getByText("touch mock-shell-ran")
          .waitFor();
        await hands.press(page, "Deny");
        await page.getByText("Denied.").waitFor();
        expect(existsSync(join(taskOf("risky").folder, "mock-shell-ran"))).toBe(false);

        await becomes("sleepy", { unread: { kind: "finished" }, tokens: { output: expect.any(Number) } });
        await sleepWhenIdle(supervisor, taskOf("sleepy").name);
        await rowOf("sleepy", { asleep: true });
        await detail(page).locator(".markdown strong", { hasText: "done" }).waitFor();
        await detail(page).locator(".markdown", { hasText: "<b>here</b>" }).waitFor();
        expect(taskOf("sleepy").asleep).toBe(true);
        await hands.reply(page, "MOCK_ECHO good morning");
        await detail(page).locator(".markdown", { hasText: "mock-echo good morning" }).waitFor();

        await rowOf("editing", { turn: "needs-you" });
        await detail(page).getByRole("region", { name: "Question" }).getByText(edit).waitFor();
        await hands.press(page, "Allow once");
        await becomes("editing", {
          unread: { kind: "finished" },
          changes: { files: 1, added: 1, removed: 0 },
        });
        await hands.press(page, "Mark as read");
        await becomes("editing", { unread: null });
        await hands.press(page, "Changes");
        await hands.comment(page, "Comment on line 2 of notes.txt", "MOCK_ECHO say why");
        await becomes("editing", { gist: "mock-echo say why" });

        const comment = "A comment on notes.txt, line 2:\n> second\n\nMOCK_ECHO say why";
        expect(heardOf(box, [comment]).filter((index) => index === 0)).toHaveLength(1);
        expect(new Set(supervisor.seen.sessions.map(({ worktree }) => worktree)).size).toBe(3);
        expect(readFileSync(join(folder, "notes.txt"), "utf8")).toBe("first\n");
        expect(await page.evaluate(() => window.sawTerminal)).toBe(false);
      },
    );
  });
