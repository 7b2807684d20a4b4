import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as delay } from "node:timers/promises";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url)).replace(/\/$/, "");
export const MOORAGE = join(ROOT, "bin/moorage.js");
export const MB = 1024 * 1024;

/** Waits for a condition, and returns its first truthy value. */
export async function until<Value>(
  condition: () => Value | Promise<Value>,
  timeoutMs = 15_000,
): Promise<NonNullable<Value>> {
  const origin = new Error(`Timed out waiting for ${condition}`);
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    const value = await condition();
    if (value) return value;
    if (Date.now() > deadline) throw origin;
    await delay(25);
  }
}

/** Asked of the system directly, so that no test takes the product's word for it. A zombie is gone. */
export function isRunning(pid: number): boolean {
  try {
    if (process.platform !== "linux") return process.kill(pid, 0);
    return !/\) [ZX] /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

export function signal(pid: number, name: NodeJS.Signals): void {
  if (isRunning(pid)) process.kill(pid, name);
}

/** A home, a profile and a tmux folder of its own. Nothing in it can reach a developer's real sessions. */
export class Sandbox {
  // Not os.tmpdir(): on macOS that is too long for a socket's path.
  readonly root = realpathSync(mkdtempSync("/tmp/moorage-test-"));
  readonly home = join(this.root, "home");
  readonly profile = join(this.root, "profile");
  readonly env: Record<string, string> = {
    PATH: `${join(this.root, "bin")}:${process.env.PATH}:${dirname(process.execPath)}`,
    HOME: this.home,
    MOORAGE_HOME: this.profile,
    TMUX_TMPDIR: this.root,
    SHELL: "/bin/bash",
    LANG: "C.UTF-8",
  };
  readonly #children = new Set<ChildProcess>();
  readonly #cleanups: (() => unknown)[] = [];

  constructor() {
    for (const folder of [this.home, join(this.root, "bin")]) mkdirSync(folder);
    this.write("home/.bash_profile", `export PATH='${this.env.PATH}' PS1='$ '\n`);
  }

  /** Writes a file below the root, and returns its path. */
  write(path: string, content: string | Buffer, mode = 0o644): string {
    const file = join(this.root, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content, { mode });
    return file;
  }

  /** Puts a shell script first on the PATH. */
  program(name: string, script: string): string {
    return this.write(`bin/${name}`, `#!/bin/sh\n${script}\n`, 0o755);
  }

  run(program: string, args: string[], { env = {}, input = "" } = {}) {
    return new Promise<{ status: number; stdout: string; stderr: string }>((resolve) => {
      const options = { env: { ...this.env, ...env }, cwd: this.home, maxBuffer: 256 * MB };
      const child = execFile(program, args, options, (error, stdout, stderr) =>
        resolve({ status: error ? Number(error.code ?? -1) : 0, stdout, stderr }),
      );
      child.stdin?.on("error", () => {}).end(input);
    });
  }

  moorage(...args: string[]) {
    return this.run(process.execPath, [MOORAGE, ...args]);
  }

  /** Runs a command with `--json`, and returns its reply. */
  async json(...args: string[]) {
    const { stdout, stderr } = await this.moorage("--json", ...args);
    if (!stdout) throw new Error(`moorage ${args.join(" ")} printed nothing: ${stderr}`);
    return JSON.parse(stdout);
  }

  tmux(socket: string, ...args: string[]) {
    return this.run("tmux", ["-u", "-L", socket, "-f", "/dev/null", ...args]);
  }

  async sessionNames(socket = "node-terminal"): Promise<string[]> {
    return (await this.tmux(socket, "list-sessions", "-F", "#{session_name}")).stdout
      .split("\n")
      .filter(Boolean);
  }

  /** Expands a tmux format for a session. */
  async format(name: string, format: string, socket = "node-terminal"): Promise<string> {
    return (await this.tmux(socket, "display-message", "-p", "-t", `=${name}:`, format)).stdout.trimEnd();
  }

  async screen(name: string, socket = "node-terminal"): Promise<string> {
    const { stdout } = await this.tmux(socket, "capture-pane", "-p", "-J", "-S", "-", "-t", `=${name}:`);
    // tmux 3.1 pads joined lines with spaces.
    return stdout.replace(/ +$/gm, "");
  }

  async type(name: string, line: string, socket = "node-terminal"): Promise<void> {
    await this.tmux(
      socket,
      "send-keys",
      "-t",
      `=${name}:`,
      "-l",
      line,
      ";",
      "send-keys",
      "-t",
      `=${name}:`,
      "Enter",
    );
  }

  /** Starts a session as another program would: no node and no stamp. */
  async orphan(name: string, command = "exec bash --norc", socket = "node-terminal"): Promise<void> {
    const { status, stderr } = await this.tmux(
      socket,
      "new-session",
      "-d",
      "-s",
      name,
      "/bin/sh",
      "-c",
      command,
    );
    if (status !== 0) throw new Error(stderr);
  }

  /** A command that holds that much memory of its own, and prints "holding" once it does. */
  hog(megabytes: number): string {
    const script = `$| = 1; vec($held, $ARGV[0] * ${MB} - 1, 8) = 1; $held =~ tr/\\0/x/; print "holding\\n"; sleep 3600;`;
    const path = join(this.root, "hog.pl");
    return `perl ${existsSync(path) ? path : this.write("hog.pl", script)} ${megabytes}`;
  }

  /** Waits for a process to write its pid to a file in the home folder. */
  async pidFrom(file: string): Promise<number> {
    const path = join(this.home, file);
    return until(() => existsSync(path) && Number(readFileSync(path, "utf8"))) as Promise<number>;
  }

  spawn(program: string, args: string[], env = {}): ChildProcess {
    const child = spawn(program, args, { env: { ...this.env, ...env }, cwd: this.home });
    this.#children.add(child);
    return child;
  }

  /** Starts a command that runs until it is signalled, and waits for its first line. */
  async start(...args: string[]): Promise<{ child: ChildProcess; line: string }> {
    const child = this.spawn(process.execPath, [MOORAGE, ...args]);
    let stderr = "";
    child.stderr?.on("data", (text) => {
      stderr += text;
    });
    const line = await Promise.race([
      once(createInterface(child.stdout as NodeJS.ReadableStream), "line").then(([text]) => text),
      once(child, "close").then(() => null),
    ]);
    if (line === null) throw new Error(`moorage ${args.join(" ")} exited: ${stderr}`);
    return { child, line };
  }

  async serve(...args: string[]): Promise<{ child: ChildProcess; link: string }> {
    const { child, line } = await this.start("serve", ...args);
    return { child, link: line.slice(line.indexOf("http://")) };
  }

  onDispose(cleanup: () => unknown): void {
    this.#cleanups.unshift(cleanup);
  }

  /** Every process whose home or current folder is this sandbox's, and which therefore started in it. */
  pids(): number[] {
    if (process.platform !== "linux") return [];
    const inside = (read: () => boolean) => {
      try {
        return read();
      } catch {
        return false;
      }
    };
    return readdirSync("/proc")
      .map(Number)
      .filter(
        (pid) =>
          pid > 0 &&
          (inside(() =>
            `\0${readFileSync(`/proc/${pid}/environ`, "latin1")}`.includes(`\0HOME=${this.root}/`),
          ) ||
            inside(() => realpathSync(`/proc/${pid}/cwd`).startsWith(`${this.root}/`))),
      );
  }

  async dispose(): Promise<void> {
    for (const cleanup of this.#cleanups) await cleanup();
    for (const child of this.#children) child.kill("SIGKILL");
    if (process.platform !== "linux")
      await Promise.all(["node-terminal", "nodeterm-rmt"].map((socket) => this.tmux(socket, "kill-server")));
    // Before the folder goes: without it, tmux would fall back to the real /tmp.
    await until(() => {
      const left = this.pids().filter(isRunning);
      for (const pid of left) {
        try {
          process.kill(pid, "SIGKILL");
        } catch {}
      }
      return left.length === 0;
    });
    rmSync(this.root, { recursive: true, force: true, maxRetries: 3 });
  }
}
