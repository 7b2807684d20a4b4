import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { offerTmux } from "./offer-tmux.js";
import { build, install, obtainElectron, ROOT, say } from "./prepare.js";

/** An Electron that fails this soon never showed a window. */
const START_UP_MS = 10_000;
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"];

let stopping = false;

async function runInFront(program, args) {
  const { ELECTRON_RUN_AS_NODE, ...env } = process.env;
  const child = spawn(program, args, { stdio: "inherit", env });
  for (const signal of SIGNALS) {
    process.on(signal, () => {
      stopping = true;
      child.kill(signal);
    });
  }
  const [status] = await once(child, "exit").catch(() => [1]);
  return status ?? 1;
}

/** Exits with the desktop app, or returns why there is none. */
async function openDesktop() {
  const { DISPLAY, WAYLAND_DISPLAY } = process.env;
  if (process.platform !== "darwin" && !DISPLAY && !WAYLAND_DISPLAY) return "There is no display";
  const electron = obtainElectron();
  if (!electron) return 'Electron could not be downloaded ("npx install-electron" shows why)';

  const began = Date.now();
  // Chromium's sandbox refuses to run as root.
  const status = await runInFront(electron, [
    ROOT,
    "--class=moorage",
    ...(process.getuid() === 0 ? ["--no-sandbox"] : []),
  ]);
  if (status === 0 || stopping || Date.now() - began > START_UP_MS) process.exit(status);
  return "Electron could not open a window, for the reason above";
}

if (!(await offerTmux())) process.exit(1);
install();
build();
say(`${await openDesktop()}, so here is the browser edition.`);
process.exit(await runInFront(process.execPath, [join(ROOT, "bin/moorage.js"), "serve"]));
