import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { escapeFrom } from "../support/escapes.ts";
import { isRunning, type Sandbox, until } from "../support/sandbox.ts";
import { REMOTE, startSshd } from "../support/sshd.ts";
import { freePort } from "../support/wire.ts";
import { newSandbox } from "./app.ts";
import { expectAccessible } from "./axe.ts";
import { describeOverSsh, openTab, openWithProjects } from "./remote.ts";
import { button, confirmation, eventually, nodeTitled, panel, pill, promptIn, row } from "./screen.ts";

const SLOW = { timeout: 180_000 };

/** Two ports of one host. */
async function startTwo(sandbox: Sandbox) {
  return [await startSshd(sandbox, { alias: "one" }), await startSshd(sandbox, { alias: "two" })] as const;
}

/** Sits in the page's socket, to see its calls and to keep back the answers to one machine's sweeps. */
async function tap(page: Page) {
  const calls: { id: number; name: string; input: { machine?: string } }[] = [];
  let slow: string | null = null;
  const late: (() => void)[] = [];
  await page.routeWebSocket("**/socket?*", (window) => {
    const supervisor = window.connectToServer();
    window.onMessage((text) => {
      const message = JSON.parse(String(text));
      if (message.type === "call") calls.push(message);
      supervisor.send(text);
    });
    supervisor.onMessage((text) => {
      const { type, id } = JSON.parse(String(text));
      const call = type === "reply" && calls.find((each) => each.id === id);
      if (call?.name === "machine.sweep" && call.input.machine === slow) late.push(() => window.send(text));
      else window.send(text);
    });
  });
  await page.reload();
  return {
    callsTo: (machine: string) =>
      calls.filter(({ input }) => input.machine === machine).map(({ name }) => name),
    delay(machine: string) {
      slow = machine;
    },
    async release() {
      await until(() => late.length);
      slow = null;
      for (const send of late.splice(0)) send();
    },
  };
}

const titles = (page: Page) => panel(page).locator(".session-title").allInnerTexts();
const card = (page: Page, name: string) => panel(page).getByRole("listitem", { name, exact: true });

/** Refresh passes over a machine that is still being swept. */
async function refreshAll(page: Page): Promise<void> {
  await eventually(() => panel(page).getByText("Measuring…").count()).toBe(0);
  await button(page, "Refresh").click();
}

describeOverSsh("the memory of SSH machines", () => {
  test("follows the active project, discards a late answer, and never polls", SLOW, async () => {
    const sandbox = newSandbox();
    const [one, two] = await startTwo(sandbox);
    const { page, core } = await openWithProjects(sandbox, [one, two]);
    await page.clock.install();
    const socket = await tap(page);

    await openTab(page, "one");
    await promptIn(nodeTitled(page, "one"));
    await pill(page).hover();
    const reading = () => pill(page).innerText();
    await eventually(reading).toMatch(new RegExp(`^${one.alias}\\s.+B / .+B\\sread just now$`));
    await page.clock.fastForward("03:00:30");
    await eventually(reading).toContain("read 3 h");
    expect(socket.callsTo(one.machine)).toEqual(["machine.memory"]);
    expect(socket.callsTo(two.machine)).toEqual([]);

    socket.delay(one.machine);
    await pill(page).click();
    await panel(page).getByText("Measuring…").waitFor();
    await openTab(page, "two");
    await pill(page).click();
    await eventually(() => titles(page)).toEqual(["two"]);
    await socket.release();
    await button(page, "Refresh").click();
    await eventually(() => socket.callsTo(two.machine).filter((name) => name === "process.cpu")).toHaveLength(
      2,
    );
    expect(await titles(page)).toEqual(["two"]);
    expect(await panel(page).locator(".panel-machine-name").innerText()).toBe(two.alias);
    expect(socket.callsTo(one.machine)).toEqual(["machine.memory", "machine.sweep"]);

    await core.call("machine.disconnect", { machine: two.machine });
    await button(page, "Refresh").click();
    await panel(page).getByText("Could not measure").waitFor();
    expect(await titles(page)).toEqual([]);
    expect(await panel(page).locator(".panel-machine-name").innerText()).toBe(two.alias);
    await button(panel(page), "Connect").click();
    await eventually(() => titles(page)).toEqual(["two"]);
  });

  test("shows all machines, each with its own total or failure, and waits for none", SLOW, async () => {
    const sandbox = newSandbox();
    const [one, two] = await startTwo(sandbox);
    const { page, core } = await openWithProjects(sandbox, [one, two]);
    const socket = await tap(page);

    socket.delay(one.machine);
    await pill(page).click();
    await page.getByRole("switch", { name: "All machines" }).click();
    await card(page, two.alias)
      .getByText(/\d .B in 1 session/)
      .waitFor();
    await eventually(() => titles(page)).toEqual(["here", "two"]);
    await card(page, one.alias).getByText("Measuring…").waitFor();

    await core.call("machine.disconnect", { machine: two.machine });
    await button(page, "Refresh").click();
    await card(page, two.alias)
      .getByText(/was disconnected/)
      .waitFor();
    await socket.release();
    await eventually(() => titles(page)).toEqual(["here", "one"]);
    expect(await card(page, two.alias).innerText()).not.toMatch(/No sessions|0 B/);
    await expectAccessible("all machines", card(page, one.alias).getByText(/\d .B in 1 session/));

    await page.getByRole("switch", { name: "All machines" }).click();
    await eventually(() => titles(page)).toEqual(["here"]);
  });

  test("ends a row on its own machine and socket, and no namesake", SLOW, async () => {
    const sandbox = newSandbox();
    const remote = await startSshd(sandbox);
    const { far, machine } = remote;
    const port = await freePort();
    const listen = `exec node -e 'require("net").createServer().listen(${port}, "127.0.0.1")'`;
    for (const name of ["nt-twin", "nt-other"]) await sandbox.orphan(name);
    await far.orphan("nt-twin", listen);
    await far.orphan("nt-other", undefined, REMOTE);
    const { page, core, made } = await openWithProjects(sandbox, [remote], {
      viewport: { width: 1280, height: 1000 },
    });
    const local = await sandbox.sessionNames();
    await until(async () => (await core.sweep(machine)).sessions.some(({ ports }) => ports.includes(port)));

    await openTab(page, "far");
    await pill(page).click();
    await expectAccessible("remote port", button(row(page, "nt-twin (far)"), `:${port}`));
    expect(await panel(page).getByRole("link").count()).toBe(0);

    await openTab(page, "here");
    await pill(page).click();
    await page.getByRole("switch", { name: "All machines" }).click();
    await button(row(page, "nt-twin (far)"), "End nt-twin (far)").click();
    await confirmation(page).getByText(`This closes port ${port}.`).waitFor();
    await expectAccessible("remote kill", confirmation(page).getByText("On far"));
    await button(page, "End session").click();
    await panel(page).getByText("Ended “nt-twin (far)”").waitFor();
    expect(await far.sessionNames()).toEqual([]);

    const { name } = made[1].session;
    const [stray] = await escapeFrom(far, name, ["setsid"], REMOTE);
    await core.sweep(machine);
    await far.tmux(REMOTE, "kill-session", "-t", `=${name}`);
    await refreshAll(page);
    await button(page, "End the strays of far").last().click();
    await confirmation(page).getByText("On far").waitFor();
    await button(page, "End 1 stray").click();
    await panel(page).getByText("Ended 1 stray").waitFor();
    expect(isRunning(stray)).toBe(false);

    await far.orphan("nt-twin");
    await sandbox.orphan("nt-extra");
    await refreshAll(page);
    await row(page, "nt-twin (far)").getByRole("checkbox").check();
    await row(page, "nt-extra").getByRole("checkbox").check();
    await button(page, "End selected").click();
    await button(page, "End 2 sessions").click();
    await panel(page).getByText("Ended 2 sessions").waitFor();
    expect(await far.sessionNames()).toEqual([]);

    await button(page, "Sessions sidebar").click();
    const orphans = page.getByRole("list", { name: "Orphans" }).getByRole("listitem");
    await button(orphans, "End nt-other (far)").click();
    await button(page, "End session").click();
    await eventually(() => far.sessionNames(REMOTE)).toEqual([]);
    expect(await sandbox.sessionNames()).toEqual(local);
  });
});
