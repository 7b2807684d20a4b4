import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { FuseV1Options, getCurrentFuseWire } from "@electron/fuses";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { newSandbox } from "../e2e/app.ts";
import { button, enter, eventually, linesOf, nodes, pill, rename, row } from "../e2e/screen.ts";
import { renderersConfined } from "../support/chromium-sandbox.ts";
import { onPath } from "../support/on-path.ts";
import { isRunning, Sandbox, until } from "../support/sandbox.ts";
import { installStandIns, ready } from "../support/stand-ins.ts";
import { mayMakeRoot, NEEDS_ROOT, throwawayRoot } from "../support/throwaway-root.ts";
import { writeTalk } from "../support/transcripts.ts";
import { describeIn, OFFLINE, startDisplay } from "../support/windows.ts";
import { makePackages, type Packages } from "./packages.ts";

const FUSE_OFF = "0".charCodeAt(0);
const FUSE_ON = "1".charCodeAt(0);

const onLinux = process.platform === "linux";

/** Through Chromium's own protocol, since the fuses shut the inspector by which Playwright drives Electron. */
async function startPackaged(box: Sandbox, executable: string) {
  // Chromium's own sandbox refuses to run as root.
  const flags = [
    ...(process.getuid() === 0 ? ["--no-sandbox"] : []),
    ...OFFLINE,
    "--remote-debugging-port=0",
  ];
  const app = box.spawn(executable, flags, await startDisplay());
  const output: string[] = [];
  createInterface(app.stderr).on("line", (line) => output.push(line));
  await eventually(() => output.join("\n")).toContain("ws://");
  const browser = await chromium.connectOverCDP(/ws:\S+/.exec(output.join("\n"))[0]);
  return { app, page: await until(() => browser.contexts()[0].pages()[0]) };
}

describeIn("electron", "the packaged app", () => {
  let builder: Sandbox;
  let packages: Packages;
  beforeAll(async () => {
    builder = new Sandbox();
    await builder.run("chmod", ["755", builder.root]);
    if (onLinux) packages = await makePackages(builder);
  }, 900_000);
  afterAll(() => builder.dispose());

  test("has its fuses, icon and desktop entry, and does the main job", async ({ skip }) => {
    skip(!onLinux, "docs/installing.md#checklist-for-a-mac covers the Mac's");
    const box = newSandbox();
    installStandIns(box, ["claude"]);
    const { folder } = packages;
    const entry = readFileSync(join(folder, "moorage.desktop"), "utf8");
    const field = (key: string) => new RegExp(`^${key}=(.+)$`, "m").exec(entry)[1];
    const executable = join(folder, field("Exec"));
    expect(readFileSync(join(folder, `${field("Icon")}.png`), "latin1")).toMatch(/^.PNG/);
    expect(await getCurrentFuseWire(executable)).toMatchObject({
      [FuseV1Options.RunAsNode]: FUSE_OFF,
      [FuseV1Options.EnableNodeOptionsEnvironmentVariable]: FUSE_OFF,
      [FuseV1Options.EnableNodeCliInspectArguments]: FUSE_OFF,
      [FuseV1Options.GrantFileProtocolExtraPrivileges]: FUSE_OFF,
      [FuseV1Options.OnlyLoadAppFromAsar]: FUSE_ON,
    });

    const { app, page } = await startPackaged(box, executable);
    const terminal = nodes(page);
    await enter(terminal, `sh -c 'echo $$ > hog.pid; exec ${box.hog(200)}'`);
    await eventually(() => linesOf(terminal)).toContain("holding");
    await rename(terminal, "hog");
    if (process.getuid() === 0) expect(renderersConfined(box)).toEqual([false]);
    await box.orphan("nt-by-hand", "exec sleep 600", "nodeterm-rmt");

    await pill(page).click();
    await eventually(() => row(page, "hog").innerText()).toMatch(/\b2[01]\d MB/);
    await button(page, "End nt-by-hand").click();
    await button(page, "End session").click();
    await row(page, "nt-by-hand").waitFor({ state: "detached" });
    expect(await box.sessionNames("nodeterm-rmt")).toEqual([]);

    app.kill("SIGKILL");
    await once(app, "exit");
    expect(isRunning(await box.pidFrom("hog.pid"))).toBe(true);
    const revived = nodes((await startPackaged(box, executable)).page);
    await eventually(() => linesOf(revived)).toContain("holding");

    // An agent's hooks are copied out of the archive.
    const { name } = await box.json("new", "--", "claude");
    await ready(box, name);
    expect((await box.run("find", [box.profile, "-name", "hooks.json"])).stdout).toContain("claude/hooks");

    // The index's thread loads SQLite from beside the archive.
    writeTalk(box.home, "opencode", {
      id: "ses_1",
      folder: box.home,
      turns: [{ prompt: "heron", reply: "Done." }],
    });
    expect(await box.json("search", "heron")).toMatchObject({
      complete: true,
      matches: [{ conversation: "ses_1" }],
    });
  });

  test("comes as a .deb that needs tmux, in which only the sandbox's helper is setuid", async ({ skip }) => {
    skip(!onLinux || !onPath("dpkg-deb"), "a .deb is made only where dpkg-deb is installed");
    const read = async (...args: string[]) => (await builder.run("dpkg-deb", args)).stdout.trim();
    expect(await read("--field", packages.deb, "Depends")).toContain("tmux (>= 3.1)");
    const files = (await read("--contents", packages.deb)).split("\n");
    expect(files.filter((line) => !/^([d-]rw[x-]r-[x-]r-[x-]|lrwxrwxrwx) root\/root /.test(line))).toEqual([
      expect.stringMatching(/^-rwsr-xr-x root\/root .* \.\/opt\/moorage\/chrome-sandbox$/),
    ]);
  });

  test("from the .deb, has its sandbox and its command where user namespaces are denied", async ({
    skip,
  }) => {
    skip(!mayMakeRoot, NEEDS_ROOT);
    skip(!onPath("dpkg-deb"), "a .deb is made only where dpkg-deb is installed");
    const box = newSandbox();
    box.program("node", "echo 'The .deb must not need Node.' >&2; exit 1");
    box.program("systemctl", "exit 0");
    const { asRoot, asUser, spawnAsUser } = await throwawayRoot(box);
    const json = async (...args: string[]) => JSON.parse((await asUser("moorage", "--json", ...args)).stdout);
    const tmux = async (...args: string[]) => (await asUser("tmux", "-L", "node-terminal", ...args)).stdout;
    const installed = async () =>
      (await asRoot("find", "/opt", "/usr/bin", "/usr/share", "/etc", "-ipath", "*moorage*")).stdout;
    expect((await asUser("unshare", "--user", "true")).status).not.toBe(0);
    const before = await installed();
    expect(await asRoot("dpkg", "--install", packages.deb)).toMatchObject({ status: 0 });

    const entry = (await asUser("cat", "/usr/share/applications/moorage.desktop")).stdout;
    const display = await startDisplay();
    for (const command of [/^Exec=(.+)$/m.exec(entry)[1], "moorage"]) {
      const app = spawnAsUser(command.split(" "), display);
      await eventually(() => renderersConfined(box)).toEqual([true]);
      // Only a window asks for the first terminal.
      await eventually(() => tmux("list-sessions")).toContain("nt-");
      app.kill("SIGTERM");
      await once(app, "exit");
      await eventually(() => renderersConfined(box)).toEqual([]);
    }

    const inherited = (await tmux("show-environment", "-g")).match(/^\w+(?==)/gm);
    const given = [...Object.keys({ ...box.env, ...display }), "PWD", "SHLVL", "_"];
    expect(inherited.filter((variable) => !given.includes(variable))).toEqual([]);

    const { name } = await json("new", "--", "sh", "-c", "env >job.env; echo $$ >job.pid; exec sleep 600");
    const job = await box.pidFrom("job.pid");
    const variables = readFileSync(join(box.home, "job.env"), "utf8");
    expect(variables).toContain("HOME=");
    expect(variables).not.toContain("ELECTRON");
    expect((await json("ls")).sessions.find((each) => each.name === name).memoryBytes).toBeGreaterThan(0);

    const unit = readFileSync((await json("daemon", "install")).path, "utf8");
    const values = (key: string) =>
      [...unit.matchAll(new RegExp(`^${key}=(.*)$`, "gm"))].map(([, value]) => value);
    const service = ["env", ...values("Environment"), ...values("ExecStart")].join(" ");
    // It is run as systemd would run it, but from a terminal, whose ending must spare it.
    const starter = await json(
      "new",
      "--",
      "sh",
      "-c",
      `setsid ${service} --json >daemon.json & exec sleep 600`,
    );
    const { pid } = JSON.parse(await until(async () => (await asUser("cat", "daemon.json")).stdout));
    const other = await json(
      "new",
      "--",
      "sh",
      "-c",
      "setsid moorage daemon --json >standby.json & exec sleep 600",
    );
    const standby = JSON.parse(await until(async () => (await asUser("cat", "standby.json")).stdout));
    for (const each of [starter, other])
      expect(await json("kill", each.name, "--yes")).toMatchObject({ ok: true });
    expect([pid, standby.pid].map(isRunning)).toEqual([true, true]);

    expect(await asRoot("dpkg", "--remove", "moorage")).toMatchObject({ status: 0 });
    expect(await installed()).toBe(before);
    expect(isRunning(job)).toBe(true);
  });

  test("as an AppImage, says why it has no sandbox instead of turning it off", async ({ skip }) => {
    skip(!onLinux, "an AppImage is for Linux");
    expect(readFileSync(join(packages.appDir, "moorage-desktop.desktop"), "utf8")).toMatch(
      /^Exec=AppRun %U$/m,
    );
    expect(readFileSync(join(packages.appDir, "AppRun"), "utf8")).not.toContain("--no-sandbox");

    skip(!mayMakeRoot, NEEDS_ROOT);
    const box = newSandbox();
    box.program("notify-send", 'echo "$@" >"$HOME/notified"');
    const { asUser } = await throwawayRoot(box);
    const { DISPLAY } = await startDisplay();
    const { status, stderr } = await asUser("env", `DISPLAY=${DISPLAY}`, join(packages.appDir, "AppRun"));
    expect(status).not.toBe(0);
    expect(stderr).toMatch(/needs user namespaces.*Install Moorage's \.deb.*\n.*SUID sandbox helper/);
    expect(readFileSync(join(box.home, "notified"), "utf8")).toContain("Install Moorage's .deb");
  });
});
