import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import {
  _electron,
  type Browser,
  type BrowserContextOptions,
  chromium,
  type ElectronApplication,
  type Page,
} from "playwright-core";
import { afterAll, expect, onTestFinished } from "vitest";
import { describeWith, programs } from "./programs.ts";
import { ROOT, type Sandbox } from "./sandbox.ts";

export const EDITIONS = ["electron", "chromium"] as const;
export type Edition = (typeof EDITIONS)[number];

export type AppWindow = {
  page: Page;
  readClipboard(): Promise<string>;
  writeClipboard(text: string): Promise<void>;
  /** `kill -9` of the process that runs the supervisor. */
  crash(): Promise<void>;
};

const ACTION_TIMEOUT_MS = 15_000;
export const OFFLINE = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--no-first-run",
];

let browser: Promise<Browser> | undefined;

/** A suite that needs one edition's programs. Its tests share a browser, each in a context of its own. */
export function describeIn(edition: Edition, name: string, tests: () => void): void {
  const display = edition === "electron" && process.platform === "linux" ? (["Xvfb"] as const) : [];
  describeWith(["tmux", edition, ...display], `${name}, in ${edition}`, () => {
    afterAll(async () => {
      await (await browser)?.close();
      browser = undefined;
    });
    tests();
  });
}

async function stop(child: ChildProcess, signal: NodeJS.Signals): Promise<void> {
  if (child.exitCode !== null || child.signalCode !== null) return;
  const exited = once(child, "exit");
  child.kill(signal);
  await exited;
}

/** An uncaught error or a breach of the page's security policy fails the test, whatever it was about. */
function watch(page: Page): Page {
  const errors: string[] = [];
  page.setDefaultTimeout(ACTION_TIMEOUT_MS);
  page.on("pageerror", (error) => errors.push(error.stack ?? error.message));
  page.on("console", (message) => {
    if (message.text().includes("Content Security Policy")) errors.push(message.text());
  });
  onTestFinished(() => expect(errors).toEqual([]));
  return page;
}

/** On a display of its own, since a browser without one has no primary selection. */
export async function openInVisibleChromium(address: string, sandbox: Sandbox): Promise<Page> {
  const env = { ...sandbox.env, ...(await startDisplay()) };
  const own = await chromium.launch({
    executablePath: programs.chromium.path,
    args: OFFLINE,
    headless: false,
    env,
  });
  onTestFinished(() => own.close());
  const page = watch(await own.newPage({ reducedMotion: "reduce" }));
  await page.goto(address);
  return page;
}

export async function openInChromium(address: string, options?: BrowserContextOptions): Promise<Page> {
  browser ??= chromium.launch({ executablePath: programs.chromium.path, args: OFFLINE });
  const context = await (await browser).newContext({
    viewport: { width: 1280, height: 800 },
    reducedMotion: "reduce",
    permissions: ["clipboard-read", "clipboard-write"],
    ...options,
  });
  onTestFinished(() => context.close());
  const page = watch(await context.newPage());
  await page.goto(address);
  return page;
}

async function launchServed(sandbox: Sandbox): Promise<AppWindow> {
  const { child: server, link } = await sandbox.serve();
  const page = await openInChromium(link);
  return {
    page,
    readClipboard: () => page.evaluate(() => navigator.clipboard.readText()),
    writeClipboard: (text) => page.evaluate((text) => navigator.clipboard.writeText(text), text),
    async crash() {
      await stop(server, "SIGKILL");
      await page.close();
    },
  };
}

/** A display of the test's own, so that no window or clipboard of the developer's is touched. */
export async function startDisplay(): Promise<Record<string, string>> {
  if (process.platform !== "linux") return {};
  const xvfb = spawn("Xvfb", ["-displayfd", "1", "-screen", "0", "1600x1000x24", "-nolisten", "tcp"], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  onTestFinished(() => stop(xvfb, "SIGTERM"));
  for await (const number of createInterface(xvfb.stdout)) return { DISPLAY: `:${number}` };
  throw new Error("Xvfb did not start.");
}

export type ElectronWindow = AppWindow & {
  electron: ElectronApplication;
  /** The variables that lead to its display. */
  display: Record<string, string>;
  /** Starts the app again on the same profile and display, and gives that process's exit code. */
  launchSecond(): Promise<number | null>;
};

export async function launchElectron(sandbox: Sandbox): Promise<ElectronWindow> {
  const display = await startDisplay();
  const env = { ...sandbox.env, ...display };
  const executablePath = programs.electron.path ?? "electron";
  // Chromium's own sandbox refuses to run as root.
  const args = [...(process.getuid?.() === 0 ? ["--no-sandbox"] : []), ...OFFLINE, ROOT];

  const electron = await _electron.launch({ executablePath, args, env });
  const main = electron.process();
  onTestFinished(() => stop(main, "SIGKILL"));
  const page = watch(await electron.firstWindow());
  await page.emulateMedia({ reducedMotion: "reduce" });
  return {
    electron,
    display,
    page,
    readClipboard: () => electron.evaluate(({ clipboard }) => clipboard.readText()),
    writeClipboard: (text) => electron.evaluate(({ clipboard }, text) => clipboard.writeText(text), text),
    crash: () => stop(main, "SIGKILL"),
    async launchSecond() {
      const second = spawn(executablePath, args, { env, stdio: "ignore" });
      onTestFinished(() => stop(second, "SIGKILL"));
      await once(second, "exit");
      return second.exitCode;
    },
  };
}

export const launch = (edition: Edition, sandbox: Sandbox): Promise<AppWindow> =>
  edition === "electron" ? launchElectron(sandbox) : launchServed(sandbox);
