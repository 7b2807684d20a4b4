import { execFile } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { FuseV1Options, getCurrentFuseWire } from "@electron/fuses";
import { chromium } from "playwright-core";
import { expect, test } from "vitest";
import { newSandbox } from "../e2e/app.ts";
import { button, enter, eventually, linesOf, nodes, pill, rename, row } from "../e2e/screen.ts";
import { isRunning, ROOT, type Sandbox, until } from "../support/sandbox.ts";
import { installStandIns, ready } from "../support/stand-ins.ts";
import { describeIn, OFFLINE, startDisplay } from "../support/windows.ts";

const FUSE_OFF = "0".charCodeAt(0);
const FUSE_ON = "1".charCodeAt(0);

/** Runs `npm run dist` without its archives, and returns the app's folder. */
async function packageApp(box: Sandbox): Promise<string> {
  const options = ["--dir", `-c.directories.output=${box.root}/dist`];
  await promisify(execFile)("npm", ["run", "dist", "--", ...options], { cwd: ROOT });
  return join(box.root, "dist", process.arch === "x64" ? "linux-unpacked" : `linux-${process.arch}-unpacked`);
}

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
  test("has its fuses, icon and desktop entry, and does the main job", async ({ skip }) => {
    skip(process.platform !== "linux", "docs/mac-checklist.md covers the Mac's");
    const box = newSandbox();
    installStandIns(box, ["claude"]);
    const folder = await packageApp(box);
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
  });
});
