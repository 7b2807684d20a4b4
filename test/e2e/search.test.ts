import { randomUUID } from "node:crypto";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { writeTalk } from "../support/transcripts.ts";
import { describeIn } from "../support/windows.ts";
import { startWithAgents } from "./app.ts";
import { activeTab, button, eventually, keyboardIn, linesOf, nodeTitled, rename } from "./screen.ts";
import { openScripted } from "./scripted.ts";

async function searchFor(page: Page, text: string) {
  await page.keyboard.press("Control+Shift+P");
  await page.getByRole("combobox").pressSequentially(text);
  return page.getByRole("group", { name: "In conversations" }).getByRole("option");
}

for (const edition of ["chromium", "electron"] as const)
  describeIn(edition, "searching conversations", () => {
    test("the palette resumes a match that was never ours, and then goes to its node", async () => {
      const id = randomUUID();
      const { page, sandbox } = await startWithAgents(edition, ({ root, home }) => {
        const turns = [{ prompt: "Mend the cart", reply: "The <b>café</b> is open." }];
        mkdirSync(join(root, "shop"));
        writeTalk(home, "claude", { id, folder: join(root, "shop"), turns });
        writeTalk(home, "opencode", {
          id: "ses_1",
          folder: home,
          turns: [{ prompt: "A heron", reply: "Done." }],
        });
      });
      const hit = await searchFor(page, "cafe");
      expect(await hit.innerText()).toMatch(
        /Mend the cart.*Resume.*The <b>café<\/b> is open.*202[56].*Claude Code.*shop/s,
      );
      expect(await hit.locator("mark").innerText()).toBe("café");
      await hit.dblclick();
      const node = nodeTitled(page, "Mend the cart");
      await eventually(async () => (await linesOf(node)).join("")).toContain(`ready ${id}`);
      expect(await activeTab(page)).toContain("shop");

      await rename(node, "My cart");
      await (await searchFor(page, "cafe")).filter({ hasText: /My cart.*Go to/ }).click();
      await keyboardIn(nodeTitled(page, "My cart"));
      await button(page, "Conversations").click();
      await button(page, "Go to My cart").click();
      await keyboardIn(nodeTitled(page, "My cart"));
      expect(await sandbox.sessionNames()).toHaveLength(2);
      expect(await (await searchFor(page, "heron")).innerText()).toContain("OpenCode");
    });
  });

describeIn("chromium", "what the index has not read, and what is open elsewhere", () => {
  const coverage = {
    complete: false,
    indexing: { read: 1200, total: 20_000 },
    warnings: ["A store is unreadable."],
  };
  const talk = { agent: "codex", label: "Codex", nodeId: null, live: true };

  test("the palette says both, and resumes nothing twice", async () => {
    const match = { ...talk, conversation: "a", title: "Cart", name: null, project: null, folder: "/shop" };
    const matches = [{ ...match, outside: true, role: "reply", at: 0, excerpt: "A heron", marks: [] }];
    const { page, supervisor } = await openScripted(({ answers }) => {
      answers["conversation.search"] = () => ({ ok: true, more: false, ...coverage, matches });
    });
    await button(page, "Conversations").waitFor();
    const hit = await searchFor(page, "heron");
    expect(await hit.innerText()).toContain("Open outside Moorage");
    await page.getByText("1,200 of 20,000 transcripts").waitFor();
    await page.getByText("A store is unreadable.").waitFor();
    await hit.click({ force: true });
    expect([await hit.isDisabled(), supervisor.callsOf("conversation.resume")]).toEqual([true, []]);
  });

  test("a match of what was typed before cannot be chosen", async () => {
    const match = {
      ...talk,
      live: false,
      conversation: "a",
      title: "Heron",
      name: null,
      project: null,
      folder: "/shop",
    };
    const matches = [{ ...match, role: "reply", at: 0, excerpt: "A heron", marks: [] }];
    const { page, supervisor } = await openScripted(({ answers }) => {
      answers["conversation.search"] = ({ text }) =>
        text === "heron" ? { ok: true, more: false, ...coverage, matches } : new Promise(() => {});
    });
    await button(page, "Conversations").waitFor();
    const hit = await searchFor(page, "heron");
    await eventually(() => hit.isEnabled()).toBe(true);
    await page.getByRole("combobox").fill("stork");
    await page.getByText("Searching conversations…").waitFor();
    await page.keyboard.press("ArrowDown");
    await page.keyboard.press("Enter");
    expect([await hit.isDisabled(), supervisor.callsOf("conversation.resume")]).toEqual([true, []]);
  });

  test("so does Conversations, which comes in pages", async () => {
    const next = { updatedAt: 5, id: "new" };
    const { page, supervisor } = await openScripted(({ answers }) => {
      answers["conversation.list"] = ({ after }) => ({
        ...{ ok: true, ...coverage, total: 2, next: after ? null : next },
        conversations: [
          after
            ? { ...talk, id: "old", title: "Older", updatedAt: 1, live: false }
            : { ...talk, ...next, title: "Newer" },
        ],
      });
    });
    await button(page, "Conversations").click();
    await page.getByText("1,200 of 20,000 transcripts").waitFor();
    const newer = page.getByRole("listitem").filter({ hasText: "Newer" });
    expect([await newer.innerText(), await newer.getByRole("button").count()]).toEqual([
      expect.stringContaining("Open outside Moorage"),
      0,
    ]);
    await button(page, "Show older").click();
    await button(page, "Resume Older").waitFor();
    expect(supervisor.callsOf("conversation.list").map(({ after }) => after)).toEqual([undefined, next]);
    expect(await button(page, "Show older").count()).toBe(0);
  });
});
