import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { openProfile } from "../../src/core/store/profile.ts";
import { connectToSocket } from "../../src/core/supervisor/transports/unix-socket.ts";
import { Client } from "../../src/protocol/client.ts";
import { unwrap } from "../../src/protocol/reply.ts";
import { type Sandbox, until } from "../support/sandbox.ts";
import { describeIn, launchElectron, openInChromium } from "../support/windows.ts";
import { Wire } from "../support/wire.ts";
import { newSandbox } from "./app.ts";
import { expectAccessible } from "./axe.ts";
import { openTab, tabs } from "./remote.ts";
import {
  activeTab,
  button,
  enter,
  eventually,
  keyboardIn,
  linesOf,
  nodes,
  nodeTitled,
  promptIn,
  rename,
  sheet,
} from "./screen.ts";

const SLOW = { timeout: 120_000 };

const ownerOf = async (sandbox: Sandbox) => (await sandbox.json("status", "--owners")).sessions[0]?.owner;

/** Asks what `status --owners` asks, without the time that a command takes to start. */
async function watchOwner(sandbox: Sandbox) {
  const client = new Client(await until(() => connectToSocket(openProfile(sandbox.env).socket)), "command");
  onTestFinished(() => client.close());
  return async () =>
    unwrap(await client.call("machine.status", { machine: "local", owners: true })).sessions[0].owner;
}

const allDetached = (sandbox: Sandbox) =>
  until(async () => (await sandbox.tmux("node-terminal", "list-clients")).stdout === "");

/** A project of that name, with one node that shows it. */
async function addProject(sandbox: Sandbox, title: string): Promise<string> {
  const folder = join(sandbox.root, title);
  mkdirSync(folder);
  const command = ["sh", "-c", `echo screen of ${title}; exec cat`];
  return (await sandbox.json("new", "--cwd", folder, "--title", title, "--", ...command)).name;
}

describeIn("electron", "the desktop app and a daemon", () => {
  test("the app is its client, and takes over when it is killed", SLOW, async () => {
    const sandbox = newSandbox();
    const daemon = await sandbox.start("daemon");
    const { page, electron } = await launchElectron(sandbox);
    await enter(nodes(page), "echo before-$((1+1))");
    await eventually(() => linesOf(nodes(page))).toContain("before-2");
    const held = { kind: "window", pid: electron.process().pid, basis: "holds", canWrite: true };
    expect(await ownerOf(sandbox)).toEqual(held);
    const [name] = await sandbox.sessionNames();
    const attachers = async () => {
      const { stdout } = await sandbox.tmux("node-terminal", "list-clients", "-F", "#{client_pid}");
      const parents = await sandbox.run("ps", ["-o", "ppid=", "-p", stdout.trim().split("\n").join(",")]);
      return parents.stdout.trim().split(/\s+/).map(Number);
    };
    expect(await attachers()).toEqual([daemon.child.pid]);

    daemon.child.kill("SIGKILL");
    await eventually(attachers).toEqual([held.pid]);
    await eventually(() => linesOf(nodes(page))).toContain("before-2");
    await enter(nodes(page), "echo after-$((2+2))");
    await eventually(() => linesOf(nodes(page))).toContain("after-4");
    expect(await sandbox.sessionNames()).toEqual([name]);
    expect(await ownerOf(sandbox)).toEqual(held);
  });

  test(
    "focus raises the window, and a daemon that stood by takes over when the app quits",
    SLOW,
    async () => {
      const sandbox = newSandbox();
      const { page, electron } = await launchElectron(sandbox);
      await promptIn(nodes(page));
      const name = await addProject(sandbox, "shop");
      const daemon = await sandbox.start("daemon");
      expect(daemon.line).toContain("stands by");

      await button(page, "Settings").click();
      await sheet(page, "Settings").waitFor();
      const window = await electron.browserWindow(page);
      await window.evaluate((own) => own.hide());
      expect(await sandbox.json("focus", name)).toMatchObject({ ok: true });
      await eventually(() => window.evaluate((own) => own.isVisible())).toBe(true);
      await eventually(() => activeTab(page)).toBe("shop");
      await keyboardIn(nodeTitled(page, "shop"));

      const sessions = await sandbox.sessionNames();
      const exited = once(electron.process(), "exit");
      await electron.evaluate(({ app }) => void setImmediate(() => app.quit()));
      await exited;
      await eventually(() => ownerOf(sandbox)).toMatchObject({ kind: "daemon", pid: daemon.child.pid });
      expect(await sandbox.sessionNames()).toEqual(sessions);
    },
  );

  test("closing the window releases its claim at once, and a reload keeps it", SLOW, async () => {
    const sandbox = newSandbox();
    await sandbox.start("daemon");
    const owner = await watchOwner(sandbox);

    const closed = await launchElectron(sandbox);
    await promptIn(nodes(closed.page));
    expect(await owner()).toMatchObject({ kind: "window", basis: "holds" });
    await closed.electron.evaluate(
      ({ BrowserWindow }) => void setImmediate(() => BrowserWindow.getAllWindows()[0]?.close()),
    );
    await allDetached(sandbox);
    expect(await owner()).toMatchObject({ kind: "daemon" });
    await closed.crash();

    const { page } = await launchElectron(sandbox);
    await promptIn(nodes(page));
    // The reloaded page never connects, so the claim that is seen is the one that was kept.
    await page.addInitScript("window.postMessage = () => {}");
    await page.reload({ waitUntil: "commit" });
    await allDetached(sandbox);
    expect(await owner()).toMatchObject({ kind: "window", basis: "holds" });
  });
});

describeIn("chromium", "windows and their supervisor", () => {
  test("several stay in step, and focus goes to the one that has the project", SLOW, async () => {
    const sandbox = newSandbox();
    const { link } = await sandbox.serve();
    const first = await openInChromium(link);
    await promptIn(nodes(first));
    const second = await openInChromium(link);
    await enter(nodes(second), "echo shared-$((1+1))");
    await eventually(() => linesOf(nodes(first))).toContain("shared-2");
    await rename(nodes(first), "renamed");
    await nodeTitled(second, "renamed").waitFor();

    const name = await addProject(sandbox, "shop");
    await button(tabs(first), "shop").waitFor();
    await openTab(second, "shop");
    await promptIn(nodeTitled(second, "shop"));
    // With the inbox up it holds no terminal, and only its active project sets it apart.
    await button(second, "Inbox").click();
    await eventually(() => sandbox.format(name, "#{session_attached}")).toBe("0");
    expect(await sandbox.json("focus", name)).toMatchObject({ ok: true });
    await keyboardIn(nodeTitled(second, "shop"));
    expect(await activeTab(first)).toBe("Home");
  });

  test("a dropped socket, a reload and rapid switching each leave every screen drawn", SLOW, async () => {
    const sandbox = newSandbox();
    const link = new URL((await sandbox.serve()).link);
    for (const title of ["left", "right"]) await addProject(sandbox, title);
    const wire = await new Wire(Number(link.port)).listen();
    onTestFinished(() => wire.close());
    link.port = `${wire.port}`;
    const page = await openInChromium(link.href);
    const shows = (title: string, line: string) =>
      eventually(() => linesOf(nodeTitled(page, title))).toContain(line);

    for (const title of ["left", "right"]) {
      await openTab(page, title);
      await shows(title, `screen of ${title}`);
      await tabs(page).evaluate(async (nav, title) => {
        const all = [...nav.querySelectorAll<HTMLElement>(".project-tab-name")];
        const other = all.find((tab) => tab.textContent !== title);
        const own = all.find((tab) => tab.textContent === title);
        for (let round = 0; round < 24; round++) {
          (round % 2 ? own : other)?.click();
          for (let frame = 0; frame < round % 5; frame++) await new Promise(requestAnimationFrame);
        }
      }, title);
      await enter(nodeTitled(page, title), `typed in ${title}`);
      await shows(title, `typed in ${title}`);
      await shows(title, `screen of ${title}`);
    }
    const clients = async () =>
      (await sandbox.tmux("node-terminal", "list-clients", "-F", "#S")).stdout.trim();
    await eventually(clients).toMatch(/^nt-\S+$/);
    const name = await clients();

    wire.down();
    await page.getByText("Reconnecting…").waitFor();
    await sandbox.type(name, "while away");
    wire.up();
    await shows("right", "while away");
    await shows("right", "screen of right");
    await page.reload();
    await shows("right", "while away");
  });

  test("a stopped supervisor, another protocol and a replaced secret are each explained", SLOW, async () => {
    const sandbox = newSandbox();
    const daemon = await sandbox.start("daemon");
    const { link } = await sandbox.serve();
    daemon.child.kill("SIGSTOP");
    const page = await openInChromium(link);
    await expectAccessible("silent", page.getByRole("alert").getByText("The supervisor is not answering"));
    daemon.child.kill("SIGCONT");
    await promptIn(nodes(page));

    const older = await page.context().newPage();
    await older.routeWebSocket("**/socket?*", (window) => {
      const supervisor = window.connectToServer();
      window.onMessage((text) =>
        supervisor.send(JSON.stringify({ ...JSON.parse(String(text)), version: 0 })),
      );
    });
    await older.goto(link);
    await older.getByRole("alert").getByText("This client is older: update it.").waitFor();
    await button(older, "Reload this page").waitFor();

    const { secret } = await sandbox.json("serve", "--rotate");
    await expectAccessible("revoked", page.getByRole("alert").getByText("This link no longer works"));
    await older.goto(new URL(`/?secret=${secret}`, link).href);
    await button(older, "Reload this page").waitFor();
    await button(page, "Try again").click();
    await promptIn(nodes(page));
  });
});
