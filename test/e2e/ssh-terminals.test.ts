import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { connect } from "../support/client.ts";
import { REMOTE, startSshd } from "../support/sshd.ts";
import { openInChromium } from "../support/windows.ts";
import { freePort } from "../support/wire.ts";
import { newSandbox } from "./app.ts";
import { expectAccessible } from "./axe.ts";
import { describeOverSsh, openTab, openWithProjects, tabs } from "./remote.ts";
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
  promptIn,
  sheet,
} from "./screen.ts";

const SLOW = { timeout: 180_000 };
const PAST_THE_GRACE = { timeout: 40_000 };

const mark = (page: Page, label: string) => tabs(page).getByRole("img", { name: label, exact: true });

async function chooseForProject(page: Page, project: string, action: string): Promise<void> {
  await button(page, `Actions for ${project}`).click();
  await page.getByRole("menuitem", { name: new RegExp(`^${action}`) }).click();
}

describeOverSsh("terminals over SSH", () => {
  test("makes a project there, and any window can answer ssh", SLOW, async () => {
    const sandbox = newSandbox();
    const { far, machine } = await startSshd(sandbox, { known: false, passphrase: "open sesame" });
    mkdirSync(join(far.home, "shop front"));
    const { link, child: server } = await sandbox.serve();
    const [page, other] = [await openInChromium(link), await openInChromium(link)];
    const question = (window: Page) => sheet(window, "Log in to far");
    const form = sheet(page, "New project");

    await button(page, "New project").click();
    await form.getByLabel("Machine").selectOption("Another machine…");
    await form.getByLabel("Destination").fill("-oProxyCommand=x");
    await button(form, "Connect").click();
    await expectAccessible("destination", form.getByText("The destination must be one word"));
    await form.getByLabel("Destination").fill("far");
    await page.keyboard.press("Enter");
    await expectAccessible("host key", question(page).getByText(/key fingerprint is/));
    await button(question(page), "Cancel").click();
    await form.getByText("Logging in to far was cancelled.").waitFor();
    expect(existsSync(join(sandbox.root, "known_hosts"))).toBe(false);

    await form.getByLabel("Machine").selectOption("far");
    await button(form, "Connect").click();
    await button(question(other), "Yes, continue").click();
    await expectAccessible("passphrase", question(page).getByText(/Enter passphrase/));
    await question(page).getByLabel("Answer").fill("open sesame");
    await page.keyboard.press("Enter");
    await question(other).waitFor({ state: "detached" });

    await form.getByText("Connected to far").waitFor();
    await expectAccessible("remote folder", form.getByRole("option", { name: "shop front" }));
    await form.getByRole("option", { name: "shop front" }).click();
    await button(form, "Create project").click();
    await eventually(() => activeTab(page)).toBe("shop front");
    await mark(other, "far: connected").waitFor();
    await enter(nodes(page), "pwd");
    await eventually(() => linesOf(nodes(page))).toContain(join(far.home, "shop front"));
    expect(await far.sessionNames(REMOTE)).toHaveLength(1);

    server.kill("SIGKILL");
    await Promise.all([page.close(), other.close(), once(server, "exit")]);
    const later = await openInChromium((await sandbox.serve()).link);
    await question(later).getByLabel("Answer").fill("open sesame");
    await later.keyboard.press("Enter");
    await eventually(() => linesOf(nodes(later))).toContain(join(far.home, "shop front"));

    // A question that interrupts typing must not take the next keys as its answer.
    await openTab(later, "Home");
    await enter(nodes(later), "true");
    const core = await connect(sandbox);
    await core.call("machine.disconnect", { machine });
    const connecting = core.client.call("machine.connect", { machine });
    await question(later).waitFor();
    await later.keyboard.type("ls\n");
    expect(await question(later).getByLabel("Answer").inputValue()).toBe("");
    await later.keyboard.press("Escape");
    expect(await connecting).toEqual({ ok: false, reason: "Logging in to far was cancelled." });
    await keyboardIn(nodes(later));
  });

  test("copies a drag and takes Shift+Enter, and opens no port that nothing listens on", SLOW, async () => {
    const sandbox = newSandbox();
    const remote = await startSshd(sandbox);
    const { page } = await openWithProjects(sandbox, [remote]);
    await openTab(page, "far");
    const terminal = nodeTitled(page, "far");

    const port = await freePort();
    await enter(
      terminal,
      `clear; printf 'http://localhost:${port}/\\n  \\033[1mhéllo 世界\\033[0m after\\n'`,
    );
    await eventually(async () => (await linesOf(terminal))[1]).toBe("  héllo 世界 after");
    const bold = terminal.locator(".xterm-rows .xterm-bold");
    const [first, last] = [await boxOf(bold.first()), await boxOf(bold.last())];
    const from = { x: first.x + 1, y: first.y + first.height / 2 };
    await drag(page, from, { x: last.x + last.width + 2 - from.x, y: 0 });
    await eventually(() => page.evaluate(() => navigator.clipboard.readText())).toBe("héllo 世界");

    const screen = terminal.locator(".xterm-screen");
    await screen.hover({ position: { x: 40, y: 8 } });
    await page.getByTitle(`click to open http://localhost:${port}/`).waitFor();
    await screen.click({ position: { x: 40, y: 8 }, modifiers: ["ControlOrMeta"] });
    await page.getByText(`Nothing listened on its port ${port}`).waitFor();
    await eventually(() => page.context().pages()).toHaveLength(1);

    const file = join(remote.far.home, "typed");
    const typed = () => (existsSync(file) ? readFileSync(file, "utf8") : null);
    await enter(terminal, "stty raw -echo; cat > ~/typed");
    await eventually(typed).toBe("");
    await page.keyboard.press("Shift+Enter");
    await eventually(typed).toBe("\r");
  });

  test("shows what a login stops at, and leaves the keyboard where it is", SLOW, async () => {
    const sandbox = newSandbox();
    const { far, wire } = await startSshd(sandbox);
    const address = `http://127.0.0.1:${wire.port}/a/1b2c`;
    far.write("home/.bashrc", `echo 'Visit ${address}.'; sleep 600\n`);
    const { page, core } = await openWithProjects(sandbox, []);
    const terminal = nodeTitled(page, "here");
    await enter(terminal, "true");
    const found = core.client.call("machine.find", { destination: "far" });
    expect(await page.getByRole("link", { name: address }).getAttribute("href")).toBe(address);
    await keyboardIn(terminal);
    await button(page, "Cancel").click();
    expect((await found).reason).toContain("was cancelled");
  });

  test("shows a blip as a mark, and in an outage refuses typing until it reattaches", SLOW, async () => {
    const sandbox = newSandbox();
    const remote = await startSshd(sandbox);
    const { far, wire } = remote;
    const { page, made } = await openWithProjects(sandbox, [remote]);
    await openTab(page, "far");
    const terminal = nodeTitled(page, "far");
    await enter(terminal, "echo before-$((1+1))");
    await eventually(() => linesOf(terminal)).toContain("before-2");
    const xterm = await terminal.locator(".xterm").elementHandle();

    wire.down();
    await mark(page, "far: slow to answer").waitFor();
    await enter(terminal, "echo held-$((2+1))");
    wire.up();
    await eventually(() => linesOf(terminal)).toContain("held-3");
    await mark(page, "far: connected").waitFor();
    expect(await xterm.evaluate((element) => element.isConnected)).toBe(true);

    wire.down();
    await terminal.getByText("Reconnecting to far…").waitFor(PAST_THE_GRACE);
    await mark(page, "far: reconnecting").waitFor();
    await page.keyboard.type("refused\n");
    await button(page, "Sessions sidebar").click();
    await expectAccessible("outage", page.getByText("Not connected to far."));
    // The sidebar pushes the node's cross past the window's edge.
    await button(page, "Sessions sidebar").click();
    await button(terminal, "Retry now").click();
    await page.getByRole("alert").getByText("Could not connect to far").waitFor();

    await button(terminal, "End terminal far").click();
    await confirmation(page).getByText("On far").waitFor();
    await button(page, "End session").click();
    await page
      .getByRole("alert")
      .filter({ hasText: /nothing was ended/i })
      .waitFor();

    wire.up();
    await expect.poll(() => linesOf(terminal), { timeout: 90_000 }).toContain("held-3");
    await terminal.getByText("Some of your typing may not have arrived").waitFor();
    await enter(terminal, "refused too");
    await page.keyboard.press("Control+Enter");
    await enter(terminal, "echo after-$((2+2))");
    await eventually(() => linesOf(terminal)).toContain("after-4");
    expect(await far.screen(made[1].session.name, REMOTE)).not.toContain("refused");
    expect(await far.sessionNames(REMOTE)).toEqual([made[1].session.name]);
  });

  test("disconnects, connects, turns the reaper on and forgets, and ends nothing", SLOW, async () => {
    const sandbox = newSandbox();
    const remote = await startSshd(sandbox);
    const { far, machine } = remote;
    const { page, made } = await openWithProjects(sandbox, [remote]);
    await openTab(page, "far");
    const terminal = nodeTitled(page, "far");
    await promptIn(terminal);

    const reaped = () =>
      JSON.parse(readFileSync(join(sandbox.profile, "settings.json"), "utf8")).reaper.machines;
    sandbox.write("profile/settings.json", '{ "reaper": { "machines": ["FAR", "elsewhere"] } }');
    await button(page, "Settings").click();
    const reaper = (checked: boolean) => page.getByRole("switch", { name: "far", checked });
    await reaper(true).scrollIntoViewIfNeeded();
    await expectAccessible("reaper machines", page.getByText(/never polled\. This is the one exception/));
    await reaper(true).click();
    await eventually(reaped).toEqual(["elsewhere"]);
    await reaper(false).click();
    await reaper(true).waitFor();
    await button(page, "Remove elsewhere").click();
    await eventually(reaped).toEqual([machine]);
    await button(page, "Close Settings").click();

    await chooseForProject(page, "far", "Disconnect");
    await terminal.getByText("Disconnected from far").waitFor();
    await button(terminal, "Connect").click();
    await keyboardIn(terminal);
    await promptIn(terminal);

    await chooseForProject(page, "far", "Disconnect");
    await mark(page, "far: disconnected").waitFor();
    await button(page, "Actions for far").click();
    await expectAccessible("machine menu", page.getByRole("menuitem", { name: "Forget machine" }));
    await page.getByRole("menuitem", { name: "Forget machine" }).click();
    await expectAccessible("forget", confirmation(page).getByText(/removes 1 project \(“far”\) and 1 node/));
    await button(confirmation(page), "Forget machine").click();
    await eventually(() => activeTab(page)).toBe("here");
    expect(await button(tabs(page), "far").count()).toBe(0);
    expect(await far.sessionNames(REMOTE)).toEqual([made[1].session.name]);
  });
});
