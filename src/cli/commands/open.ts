import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import type { Command } from "commander";
import { nodeRequire, packageFile } from "../../core/support/files.ts";
import { reasonOf } from "../../protocol/reply.ts";
import { printLines } from "../output.ts";
import { explainSandbox } from "./open-sandbox.ts";

/** An Electron that fails this soon never showed a window. */
const START_UP_MS = 10_000;
/** Its first words say why it did not start. */
const KEPT_OUTPUT = 16_384;
/** Something that it started may keep its output open for good. */
const LAST_WORDS_MS = 1000;
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Electron's package downloads the program when it is first asked for its path. */
function findElectron(): { path: string } | { missing: string } {
  // The command of the .deb runs on the app's own executable.
  if (process.versions.electron) return { path: process.execPath };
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

/** Runs the desktop app until it quits. Returns why it could not start, as lines, or null if it did. */
async function runDesktop(electron: string): Promise<string[] | null> {
  const { ELECTRON_RUN_AS_NODE, ...env } = process.env;
  // Chromium's sandbox refuses to run as root.
  const args = [packageFile(), "--class=moorage", ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])];
  const began = Date.now();
  const child = spawn(electron, args, { stdio: ["inherit", "inherit", "pipe"], env });
  let printed = "";
  child.stderr.on("data", (chunk: Buffer) => {
    process.stderr.write(chunk);
    if (printed.length < KEPT_OUTPUT) printed += chunk;
  });
  const closed = new Promise((resolve) => child.on("close", resolve));

  const forward = (signal: NodeJS.Signals) => child.kill(signal);
  for (const signal of SIGNALS) process.on(signal, forward);
  const [status] = await once(child, "exit").catch((error) => {
    printLines([reasonOf(error)], process.stderr);
    return [1];
  });
  const ranMs = Date.now() - began;
  for (const signal of SIGNALS) process.off(signal, forward);
  await Promise.race([closed, delay(LAST_WORDS_MS, null, { ref: false })]);
  child.stderr.destroy();

  if (status !== 0 && !child.killed) {
    // Whatever the time: a crash reporter can hold an aborted Electron for long.
    const noSandbox = explainSandbox(electron, printed);
    if (noSandbox) return noSandbox;
    if (ranMs <= START_UP_MS) return ["Electron could not open a window, for the reason above."];
  }
  process.exitCode = status ?? 1;
  return null;
}

/** Returns once the desktop app has quit, or at once with the reason why there is none. */
async function openDesktop(): Promise<string[] | null> {
  const { DISPLAY, WAYLAND_DISPLAY } = process.env;
  if (process.platform !== "darwin" && !DISPLAY && !WAYLAND_DISPLAY)
    return ["There is no display for the desktop app."];
  const electron = findElectron();
  return "missing" in electron ? [electron.missing] : runDesktop(electron.path);
}

export function open(program: Command): void {
  program
    // The default only for a bare `moorage`, so that a mistyped command is still named as one.
    .command("open", { isDefault: process.argv.length === 2 })
    .description("open the desktop app, or else serve the browser edition (the default)")
    .action(async () => {
      const obstacle = await openDesktop();
      if (!obstacle) return;
      const [reason, ...remedy] = obstacle;
      const fallback = "Here is the browser edition.";
      const lines =
        remedy.length > 0 ? [`moorage: ${reason}`, ...remedy, fallback] : [`moorage: ${reason} ${fallback}`];
      printLines(lines, process.stderr);
      await program.commands.find((command) => command.name() === "serve")?.parseAsync([], { from: "user" });
    });
}
