// `npm run screenshots`: remakes the manual's screenshots from the desktop app, with real agents on the mock model.
import { appendFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { newSandbox } from "../e2e/app.ts";
import {
  button,
  detail,
  eventually,
  inboxRow,
  linesOf,
  nodeTitled,
  pill,
  row,
  runCommand,
} from "../e2e/screen.ts";
import { supervise } from "../support/client.ts";
import { makeRepository } from "../support/repository.ts";
import { MB, ROOT, type Sandbox } from "../support/sandbox.ts";
import { describeIn, launchElectron } from "../support/windows.ts";
import { prepareRigHome, sleepWhenIdle } from "./rig.ts";
import { ASKING, EARLIER, FINISHED, PROJECTS, QUEUED, WORKING } from "./screenshot-scene.ts";

const IMAGES = join(ROOT, "docs/images");
const WINDOW = { width: 1500, height: 900 };
const NODE = { width: 558, height: 380 };

const frameAt = (place: number) => ({
  x: (place % 2) * (NODE.width + 24),
  y: Math.floor(place / 2) * (NODE.height + 24),
  ...NODE,
});

function trust(box: Sandbox, folder: string): void {
  const claudeFile = join(box.home, ".claude.json");
  const claude = JSON.parse(readFileSync(claudeFile, "utf8"));
  claude.projects[folder] = { hasTrustDialogAccepted: true };
  writeFileSync(claudeFile, JSON.stringify(claude));
  appendFileSync(join(box.home, ".codex/config.toml"), `[projects."${folder}"]\ntrust_level = "trusted"\n`);
}

async function setScene(box: Sandbox) {
  box.env.MOCK_SCRIPT = box.write("script.json", JSON.stringify([...EARLIER, WORKING, ASKING, FINISHED]));
  await prepareRigHome(box);
  const supervisor = await supervise(box);
  const { call, status } = supervisor;
  await call("profile.setSetting", { name: "theme", value: "dark" });

  const projectIds = {};
  for (const [name, files] of Object.entries(PROJECTS)) {
    const { folder } = makeRepository(box, files, name);
    trust(box, folder);
    projectIds[name] = (await call("project.create", { machine: "local", folder })).projectId;
  }
  async function start({ project, agent, title, prompt, flags, branch }, place: number, wanted: object) {
    const { name } = await call("node.create", {
      ...{ agent, title, prompt, flags, place: { projectId: projectIds[project] }, frame: frameAt(place) },
      worktree: branch && { branch },
    });
    await expect.poll(() => status(name), { timeout: 60_000 }).toMatchObject(wanted);
    return status(name);
  }

  for (const [index, task] of EARLIER.entries()) {
    // The first is in view, and the others lie well below it.
    const { name, ref } = await start(task, index === 0 ? 2 : 5 + index, { unread: { kind: "finished" } });
    await sleepWhenIdle(supervisor, name);
    await call("session.markRead", { session: ref, at: status(name).unread.at });
  }
  await start(FINISHED, 3, { unread: { kind: "finished" }, changes: { files: 1 } });
  await start(ASKING, 1, { turn: "needs-you" });
  await start(WORKING, 0, { turn: "working" });
  await call("project.update", {
    projectId: projectIds.shop,
    active: true,
    viewport: { x: 24, y: 24, zoom: 1 },
  });
  return {
    /** With the agents in view, which are never put to sleep for room. */
    async fillBudget() {
      const { usedBytes } = await box.json("budget");
      await call("profile.setSetting", {
        name: "budget.memory",
        value: `${Math.ceil(usedBytes / MB / 10 + 2)}0M`,
      });
      await start(QUEUED, 0, { queued: 1 });
    },
  };
}

describeIn("electron", "the manual", () => {
  test("gets every screenshot anew", { skip: !process.env.MOORAGE_TEST_LONG }, async () => {
    const box = newSandbox();
    const { fillBudget } = await setScene(box);
    const { page, electron } = await launchElectron(box);
    await electron.evaluate(({ BrowserWindow }, { width, height }) => {
      BrowserWindow.getAllWindows()[0].setContentSize(width, height);
    }, WINDOW);
    const taken: string[] = [];
    async function take(name: string) {
      await page.mouse.move(WINDOW.width / 2, 0);
      await page.screenshot({ path: join(IMAGES, name) });
      taken.push(name);
    }
    const shows = ({ title }, text: string) =>
      eventually(async () => (await linesOf(nodeTitled(page, title))).join("\n")).toContain(text);

    await button(page, "Sessions sidebar").click();
    await shows(WORKING, "I will start");
    await shows(ASKING, "Yes, proceed");
    await shows(FINISHED, "59.97");
    await take("canvas.png");

    await fillBudget();
    await button(page, "Sessions sidebar").click();
    await pill(page).click();
    await row(page, WORKING.title).getByText(/\d%/).waitFor();
    await take("panel.png");

    await page.keyboard.press("Escape");
    await runCommand(page, "Inbox");
    await inboxRow(page, ASKING.title).click();
    await eventually(() => button(detail(page), "Allow once").isEnabled()).toBe(true);
    await take("inbox.png");

    expect(readdirSync(IMAGES).filter((name) => name.endsWith(".png"))).toEqual(taken.sort());
  });
});
