import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline/promises";
import { say } from "./prepare.js";

const INSTALLERS = [
  "brew install tmux",
  "apt-get install -y tmux",
  "dnf install -y tmux",
  "pacman -S --noconfirm tmux",
  "zypper install -y tmux",
  "apk add tmux",
  "port install tmux",
];

const has = (program) =>
  (process.env.PATH ?? "").split(delimiter).some((folder) => existsSync(join(folder, program)));

/** Returns whether tmux is there, after offering to install it. */
export async function offerTmux() {
  if (has("tmux")) return true;
  const installer = INSTALLERS.find((command) => has(command.split(" ")[0]));
  if (!installer) {
    say(
      "tmux is not installed. Install tmux 3.1 or later with your package manager (on macOS, from Homebrew).",
    );
    return false;
  }

  const command = process.getuid() === 0 || installer.startsWith("brew") ? installer : `sudo ${installer}`;
  if (process.stdin.isTTY) {
    const prompt = createInterface({ input: process.stdin, output: process.stderr });
    const answer = await prompt.question(`Moorage needs tmux. Run "${command}"? [Y/n] `);
    prompt.close();
    const [program, ...args] = command.split(" ");
    if (/^(y(es)?)?$/i.test(answer.trim())) spawnSync(program, args, { stdio: "inherit" });
    if (has("tmux")) return true;
  }
  say(`tmux is not installed. Run: ${command}`);
  return false;
}
