import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { MOORAGE, type Sandbox, until } from "./sandbox.ts";

const NAMESPACES = ["--uts", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"];

/** It needs Linux and the right to make namespaces, as root has. */
export const mayUnshare = spawnSync("unshare", [...NAMESPACES, "hostname", "probe"]).status === 0;

/** `id` is the content of /etc/machine-id. Containers on one host have the same `boot`. */
export type Specification = { host: string; id: string; boot?: string };

const SET_UP = `set -e
hostname "$1"
mount --bind "$2/id" /etc/machine-id
[ ! -e /var/lib/dbus/machine-id ] || mount --bind "$2/id" /var/lib/dbus/machine-id
mount --bind "$2/boot" /proc/sys/kernel/random/boot_id
mount --bind "$2/tmp" "$TMUX_TMPDIR"
echo up
while :; do sleep 3600 & wait; done`;

/**
 * Starts a computer that shares the sandbox's home, and has its own name, machine id, boot id, processes and
 * folder of tmux sockets. The rest of /tmp is shared, since the sandbox and perhaps the checkout are in it.
 */
export async function startComputer(box: Sandbox, { host, id, boot = randomUUID() }: Specification) {
  const own = `computers/${randomUUID()}`;
  box.write(`${own}/id`, id && `${id}\n`);
  box.write(`${own}/boot`, `${boot}\n`);
  const env = { TMUX_TMPDIR: join(box.root, "tmp") };
  for (const folder of [join(box.root, own, "tmp"), env.TMUX_TMPDIR]) mkdirSync(folder, { recursive: true });
  const holder = box.spawn(
    "unshare",
    [...NAMESPACES, "sh", "-c", SET_UP, "sh", host, join(box.root, own)],
    env,
  );
  await once(holder.stdout, "data");

  const namespace = (kind: string) => `/proc/${holder.pid}/ns/${kind}`;
  const inside = [
    `--uts=${namespace("uts")}`,
    `--mount=${namespace("mnt")}`,
    `--pid=${namespace("pid_for_children")}`,
    `--wd=${box.home}`,
  ];
  const run = (...argv: string[]) => box.run("nsenter", [...inside, ...argv], { env });
  const moorage = (...words: string[]) => run(process.execPath, MOORAGE, ...words);
  const tmux = (...words: string[]) => run("tmux", "-L", "node-terminal", ...words);
  const screen = async (name: string) => (await tmux("capture-pane", "-pJ", "-S-", "-t", `=${name}:`)).stdout;
  const type = (name: string, line: string) => tmux("send-keys", "-t", `=${name}:`, line, "Enter");
  async function json(...words: string[]) {
    const { stdout, stderr } = await moorage("--json", ...words);
    if (!stdout) throw new Error(`moorage ${words.join(" ")} printed nothing on ${host}: ${stderr}`);
    return JSON.parse(stdout);
  }
  return {
    run,
    moorage,
    json,
    screen,
    type,
    names: async () => (await json("status")).sessions.map(({ name }) => name),
    sessionNames: async () => (await tmux("ls", "-F", "#{session_name}")).stdout.split("\n").filter(Boolean),
    /** Starts a command that runs until the computer stops, and gives its first line. */
    async start(...words: string[]): Promise<string> {
      const { stdout } = box.spawn("nsenter", [...inside, process.execPath, MOORAGE, ...words], env);
      return (await once(createInterface(stdout), "line"))[0];
    },
    /** A stand-in agent that has had a turn, and whose conversation the profile has stored. */
    async idleAgent(): Promise<{ name: string; id: string }> {
      const { name } = await json("new", "--", "claude");
      const id = await until(async () => /ready (\S+) with/.exec(await screen(name))?.[1]);
      for (const order of ["hello", "done"]) {
        await type(name, order);
        await until(async () => (await screen(name)).includes(`did ${order}`));
      }
      await until(async () =>
        (await json("status")).sessions.some(({ agent }) => agent?.conversation === id),
      );
      return { name, id };
    },
    /** A power cut. */
    async stop(): Promise<void> {
      holder.kill("SIGKILL");
      await once(holder, "close");
    },
  };
}
