import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import xterm from "@xterm/xterm";
import { onPath } from "./on-path.ts";
import { MOORAGE, type Sandbox, until } from "./sandbox.ts";
import { onTerminalOf } from "./terminal.ts";

const SIZE = { cols: 120, rows: 50 };
const KEYS = { Enter: "\r", Escape: "\x1b", BTab: "\x1b[Z", "C-u": "\x15", "C-z": "\x1a" };

/** A terminal that is none of Moorage's, with a login shell in it. */
export type OwnTerminal = {
  screen(): Promise<string>;
  /** As tmux's `send-keys` takes them. */
  press(...keys: string[]): Promise<void>;
  /** Whether it is still on the alternate screen, or reports the mouse. */
  isTakenOver(): Promise<boolean>;
};

/** As a terminal app has it: no program but that can see the screen. */
export function plainTerminal(box: Sandbox, shell = "bash"): OwnTerminal {
  const { pty } = onTerminalOf(
    box,
    "env",
    ["TERM=xterm-256color", "ITERM_SESSION_ID=w0t0p0", shell, "-l"],
    SIZE,
  );
  const terminal = new xterm.Terminal(SIZE);
  pty.onData((data) => terminal.write(data));
  terminal.onData((data) => pty.write(data));
  return {
    async screen() {
      const { active } = terminal.buffer;
      const lines = Array.from({ length: SIZE.rows }, (_, row) => active.getLine(active.baseY + row));
      return lines
        .map((line, row) => (line.isWrapped || row === 0 ? "" : "\n") + line.translateToString(true))
        .join("");
    },
    press: async (...keys) => pty.write(keys[0] === "-l" ? keys[1] : keys.map((key) => KEYS[key]).join("")),
    isTakenOver: async () =>
      terminal.buffer.active.type === "alternate" || terminal.modes.mouseTrackingMode !== "none",
  };
}

/** A session on a tmux server of the user's own. */
export async function ownTmuxSession(box: Sandbox, name: string, shell = "bash"): Promise<OwnTerminal> {
  const size = ["-x", String(SIZE.cols), "-y", String(SIZE.rows)];
  await box.tmux("default", "new-session", "-d", "-s", name, ...size, shell, "-l");
  return {
    screen: () => box.screen(name, "default"),
    press: async (...keys) => void (await box.tmux("default", "send-keys", "-t", `=${name}:`, ...keys)),
    isTakenOver: async () => (await box.format(name, "#{alternate_on}#{mouse_any_flag}", "default")) !== "00",
  };
}

export async function enterLine(terminal: OwnTerminal, line: string): Promise<void> {
  await terminal.press("-l", line);
  await terminal.press("Enter");
}

export async function expectShellWorks(terminal: OwnTerminal): Promise<void> {
  await enterLine(terminal, "expr 6000 + 543");
  await until(async () => /expr 6000 \+ 543.*^6543/ms.test(await terminal.screen()));
}

/** Types a stand-in agent's command, and gives it those orders. See `tell`. */
export async function standInOutside(terminal: OwnTerminal, line = "claude", orders = ["hello", "done"]) {
  await until(async () => (await terminal.screen()).includes("$"));
  await enterLine(terminal, line);
  const id = await until(async () => /ready (\S+) with/.exec(await terminal.screen())?.[1]);
  async function tell(order: string) {
    await enterLine(terminal, order);
    await until(async () => (await terminal.screen()).includes(`did ${order}`));
  }
  for (const order of orders) await tell(order);
  return { id, terminal, tell };
}

/** What the kernel counts for a process and all below it, less what runs below `except`. */
export function kernelBytes(pid: number, except: number[] = []): number {
  const read = (file: string) => readFileSync(`/proc/${pid}/${file}`, "utf8");
  const kilobytes = [
    ...`${read("smaps_rollup")}${read("status")}`.matchAll(/^(?:Pss_Anon|Pss_Shmem|VmPTE):\s+(\d+)/gm),
  ];
  const children = readdirSync("/proc")
    .map(Number)
    .filter((other) => other > 0 && !except.includes(other) && parentOf(other) === pid);
  const own = kilobytes.reduce((sum, [, amount]) => sum + Number(amount) * 1024, 0);
  return children.reduce((sum, child) => sum + kernelBytes(child, except), own);
}

function parentOf(pid: number): number | null {
  try {
    const [, state, parent] = /.*\) (\S) (\d+)/s.exec(readFileSync(`/proc/${pid}/stat`, "utf8"));
    return state === "Z" ? null : Number(parent);
  } catch {
    return null;
  }
}

/** The programs that an import runs as it seals, copies, looks, resets the terminal and reads a table. */
const STEPS = ["openssl", "cp", "stat", "stty", "tmux"];

/**
 * Runs `moorage import`, which is its own supervisor, and kills that as it starts its nth program, or the one
 * that is named. Tells the program, or null if it ran to its end.
 */
export async function importKilledAt(
  box: Sandbox,
  pid: number,
  step: number | string,
): Promise<string | null> {
  const log = box.write("steps", "");
  const isEarlier = (name: string) =>
    typeof step === "number" ? `[ $(wc -l <${log}) -lt ${step} ]` : String(name !== step);
  for (const name of STEPS)
    box.write(
      `killers/${name}`,
      `#!/bin/sh\necho ${name} >>${log}\n${isEarlier(name)} || { kill -9 $(cat ${box.root}/victim); exit 1; }\nexec ${onPath(name)} "$@"\n`,
      0o755,
    );
  const script = `echo $$ >${box.root}/victim; exec "$@"`;
  const words = [process.execPath, MOORAGE, "import", "--yes", String(pid)];
  const child = box.spawn("sh", ["-c", script, "sh", ...words], {
    PATH: `${join(box.root, "killers")}:${box.env.PATH}`,
  });
  const [, signal] = await once(child, "exit");
  return signal && readFileSync(log, "utf8").trimEnd().split("\n").at(-1);
}
