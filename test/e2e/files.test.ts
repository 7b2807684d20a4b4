import { randomBytes } from "node:crypto";
import { readFileSync, truncateSync } from "node:fs";
import type { Locator } from "playwright-core";
import { expect, test } from "vitest";
import { connect } from "../support/client.ts";
import { copyImage, pixelsOf } from "../support/image.ts";
import { recorder } from "../support/paste.ts";
import { describeWith } from "../support/programs.ts";
import { MB, until } from "../support/sandbox.ts";
import { newRemoteNode, REMOTE, startSshd } from "../support/sshd.ts";
import { installStandIns } from "../support/stand-ins.ts";
import { describeIn, launchElectron, openInChromium } from "../support/windows.ts";
import { newSandbox } from "./app.ts";
import { expectAccessible } from "./axe.ts";
import { describeOverSsh, openTab, openWithProjects } from "./remote.ts";
import { button, detail, dropFiles, eventually, goTo, inboxRow, sheet } from "./screen.ts";

const PHONE = { viewport: { width: 390, height: 760 }, isMobile: true, hasTouch: true };

/** The quoted paths in a text, as a shell would take them. */
const pathsIn = (text: string) =>
  [...text.matchAll(/'(\/[^']+)'|(\/\S+) /g)].map(([, quoted, plain]) => quoted ?? plain);

async function attach(within: Locator, file: string): Promise<void> {
  const chooser = within.page().waitForEvent("filechooser");
  await button(within, "Attach files").click();
  await (await chooser).setFiles(file);
}

describeWith(["sshd"], "files", () =>
  describeIn("electron", "for a terminal on a server", () => {
    test("are dropped, pasted, cancelled and refused", async () => {
      const box = newSandbox();
      const remote = await startSshd(box);
      const { electron, page } = await launchElectron(box);
      const typed = recorder(remote.far);
      await newRemoteNode(await connect(box), remote, { command: typed.command, title: "there" });
      await typed.started();
      const screen = (await goTo(page, "there")).locator(".xterm");
      const arrived = (count: number) =>
        until(() => pathsIn(typed.read()).length === count && pathsIn(typed.read()));

      const files = [box.write("a large one.bin", randomBytes(5 * MB)), box.write("small.txt", "text")];
      await dropFiles(screen, files);
      const copies = await arrived(2);
      expect(copies.map((copy, index) => readFileSync(copy).equals(readFileSync(files[index])))).toEqual([
        true,
        true,
      ]);
      expect(copies[0].startsWith(remote.far.home)).toBe(true);

      for (const [index, key] of ["Control+Shift+V", "Shift+Insert"].entries()) {
        const pixels = await copyImage(electron);
        await page.keyboard.press(key);
        expect((await pixelsOf(electron, readFileSync((await arrived(3 + index)).at(-1)))) === pixels).toBe(
          true,
        );
      }

      remote.wire.bytesPerSecond = 125_000;
      await dropFiles(screen, [files[0]]);
      await eventually(() => page.getByRole("progressbar").evaluate((bar) => bar.value)).toBeGreaterThan(0);
      await expectAccessible("a file on its way", page.getByRole("progressbar"));
      await button(page, "Cancel").click();
      truncateSync(files[0], 2048 * MB);
      await dropFiles(screen, [files[0], box.home]);
      await page.getByText("and the limit is 1").waitFor();
      await page.getByText("not a folder").waitFor();
      expect([await page.getByRole("progressbar").count(), pathsIn(typed.read()).length]).toEqual([0, 4]);
    });
  }),
);

describeOverSsh("files from a browser", () => {
  test("go into a new task, which waits for them, and into a reply", async () => {
    const box = newSandbox();
    const remote = await startSshd(box);
    installStandIns(remote.far);
    const { page, core } = await openWithProjects(box, [remote]);
    await openTab(page, "far");
    const file = box.write("the design.png", randomBytes(300_000));

    await page.keyboard.press("Control+Shift+A");
    const dialog = sheet(page, "New task");
    await dialog.getByLabel("Prompt").fill("Build this:");
    remote.wire.bytesPerSecond = 125_000;
    await attach(dialog, file);
    await eventually(() => dialog.getByLabel("Project").locator("option").allInnerTexts()).toEqual(["far"]);
    await dialog.getByLabel("Prompt").press("Enter");
    await eventually(() => dialog.getByLabel("Prompt").inputValue()).toContain("the design.png");
    await dialog.getByLabel("Prompt").press("Enter");
    const { task } = await until(
      () => core.seen.sessions.find(({ task }) => task?.startsWith("Build this")),
      30_000,
    );
    expect(task).toContain(`Build this: '${remote.far.home}/`);

    remote.wire.bytesPerSecond = 0;
    await dialog.waitFor({ state: "detached" });
    await page.keyboard.press("Control+Shift+I");
    await page.locator(".inbox-line", { hasText: "Build this" }).click();
    await dropFiles(detail(page).getByRole("textbox"), [file]);
    const [path] = await until(async () => {
      const paths = pathsIn(await detail(page).getByRole("textbox").inputValue());
      return paths.length > 0 && paths;
    });
    expect(readFileSync(path).equals(readFileSync(file))).toBe(true);
  });

  test("are not overtaken by the Enter that sends an agent its prompt", async () => {
    const box = newSandbox();
    const remote = await startSshd(box);
    installStandIns(remote.far);
    const { page, core } = await openWithProjects(box, [remote]);
    const { session } = await newRemoteNode(core, remote, { command: ["claude"], title: "agent" });
    await until(() => core.status(session.name).turn === "idle");
    const terminal = await goTo(page, "agent");
    const thaw = remote.wire.freeze();
    await dropFiles(terminal.locator(".xterm"), [box.write("shot.png", "image")]);
    await page.keyboard.type("fix this\n");
    thaw();
    await page.getByText("Not sent, since a file is on its way").waitFor();
    await eventually(() => remote.far.screen(session.name, REMOTE)).toMatch(/fix this \/\S+\/shot\.png/);
  });

  test("are picked on a phone", async () => {
    const box = newSandbox();
    const { link } = await box.serve();
    const core = await connect(box);
    const typed = recorder(box);
    await core.newNode({ command: typed.command, title: "recorder" });
    const page = await openInChromium(link, PHONE);
    await inboxRow(page, "recorder").tap();
    await button(detail(page), "Terminal").tap();
    await page.getByText("recording").waitFor();
    const file = box.write("photo.jpg", randomBytes(3 * MB));
    await attach(page.getByRole("toolbar", { name: "Keys" }), file);
    const path = await until(() => pathsIn(typed.read())[0]);
    expect([path === file, readFileSync(path).equals(readFileSync(file))]).toEqual([false, true]);
  });
});
