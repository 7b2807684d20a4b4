import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import type { Command } from "commander";
import { nodeRequire, packageFile } from "../../core/support/package-files.ts";
import { printLines } from "../output.ts";

/** An Electron that fails this soon never showed a window. */
const START_UP_MS = 10_000;
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Electron's package downloads the program when it is first asked for its path. */
function findElectron(): { path: string } | { missing: string } {
  try {
    nodeRequire.resolve("electron");
  } catch {
    const { electron: version } = nodeRequire("#root/package.json").devDependencies;
    return {
      missing: `The desktop app needs Electron: run "npm install electron@${version}" where you installed Moorage, with -g if that was global.`,
    };
  }
  try {
    const path: string = nodeRequire("electron");
    if (existsSync(path)) return { path };
  } catch {
    // Its installer has printed the cause.
  }
  return { missing: 'Electron could not be downloaded: "npx install-electron" tries again.' };
}

/** Runs the desktop app until it quits. Returns its exit status, or null if it could not start. */
async function runDesktop(electron: string): Promise<number | null> {
  const { ELECTRON_RUN_AS_NODE, ...env } = process.env;
  // Chromium's sandbox refuses to run as root.
  const args = [packageFile(), "--class=moorage", ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])];
  const began = Date.now();
  const child = spawn(electron, args, { stdio: "inherit", env });
  const forward = (signal: NodeJS.Signals) => child.kill(signal);
  for (const signal of SIGNALS) process.on(signal, forward);
  const [status] = await once(child, "exit").catch(() => [1]);
  for (const signal of SIGNALS) process.off(signal, forward);
  return status === 0 || child.killed || Date.now() - began > START_UP_MS ? (status ?? 1) : null;
}

/** Returns once the desktop app has quit, or at once with the reason why there is none. */
async function openDesktop(): Promise<string | null> {
  const { DISPLAY, WAYLAND_DISPLAY } = process.env;
  if (process.platform !== "darwin" && !DISPLAY && !WAYLAND_DISPLAY)
    return "There is no display for the desktop app.";
  const electron = findElectron();
  if ("missing" in electron) return electron.missing;
  const status = await runDesktop(electron.path);
  if (status === null) return "Electron could not open a window, for the reason above.";
  process.exitCode = status;
  return null;
}

export function open(program: Command): void {
  program
    // The default only for a bare `moorage`, so that a mistyped command is still named as one.
    .command("open", { isDefault: process.argv.length === 2 })
    .description("open the desktop app, or else serve the browser edition (the default)")
    .action(async () => {
      const obstacle = await openDesktop();
      if (!obstacle) return;
      printLines([`moorage: ${obstacle} Here is the browser edition.`], process.stderr);
      await program.commands.find((command) => command.name() === "serve")?.parseAsync([], { from: "user" });
    });
}
