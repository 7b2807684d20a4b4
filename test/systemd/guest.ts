import { randomBytes, randomInt } from "node:crypto";
import { join } from "node:path";
import { spawn } from "node-pty";
import { expect } from "vitest";
import { quote } from "../../src/core/support/programs.ts";
import { test as base } from "../support/fixture.ts";
import { type Sandbox, until } from "../support/sandbox.ts";
import { CHECKOUT, CONFIG, HOST, THERE } from "./copy-product.ts";

const PATIENCE_MS = 120_000;
export const MOORAGE_THERE = `node ${THERE}/bin/moorage.js`;

const sshAs = (name: string) => ["-F", CONFIG, "-o", "ControlPath=none", "-l", name, HOST];

async function runAs(box: Sandbox, name: string, script: string): Promise<string> {
  const { status, stdout, stderr } = await box.run("ssh", [...sshAs(name), "sh -s"], {
    input: `{\n${script}\n} </dev/null`,
  });
  if (status !== 0) throw new Error(`"${script}" failed with ${status}: ${stdout}${stderr}`);
  return stdout.trim();
}

/** A new user for each test, so that each has a home, a tmux folder and a service manager of its own. */
async function addUser(box: Sandbox) {
  const name = `moorage-${randomBytes(3).toString("hex")}`;
  const root = (script: string) => runAs(box, "root", script);
  // Not the next free one: logind remembers a deleted user's name by its uid, and looks for linger under it.
  const uid = randomInt(2000, 60_000);
  await root(`useradd -m -u ${uid} -s /bin/bash ${name} || exit
    [ ! -e ~/.ssh/authorized_keys ] || install -D -m 644 ~/.ssh/authorized_keys ~${name}/.ssh/authorized_keys`);
  box.onDispose(() =>
    root(`loginctl disable-linger ${name}; systemctl kill -s KILL user-${uid}.slice; systemctl stop user-${uid}.slice
      systemctl revert user-${uid}.slice; rm -rf /tmp/tmux-${uid} /run/systemd/system.control/user-${uid}.slice.d
      systemctl daemon-reload; systemctl reset-failed; userdel -rf ${name}`),
  );
  /** Each call is one login, which ends with it. */
  const run = (script: string) => runAs(box, name, script);
  return { name, uid, run };
}

/** Or else a session that never started would pass for one that was ended. */
function parseReply(command: string, text: string) {
  const reply = JSON.parse(text);
  if (command === "new" && !reply.ok) throw new Error(`No session started: ${reply.reason}`);
  return reply;
}

async function openGuest(box: Sandbox) {
  const root = (script: string) => runAs(box, "root", script);
  const user = await addUser(box);
  const destination = `${user.name}@${HOST}`;
  const env = { MOORAGE_SSH_CONFIG: CONFIG };
  const program = join(CHECKOUT, "bin/moorage.js");
  const asUser = (...words: string[]) => root(quote("setpriv", `--reuid=${user.uid}`, ...words));

  const guest = {
    root,
    user,
    /** Moorage runs here, and reaches the machine with `--host`. */
    "over SSH": {
      socket: "nodeterm-rmt",
      async json(command: string, ...args: string[]) {
        const words = [program, "--json", command, "--host", destination, ...args];
        return parseReply(command, (await box.run(process.execPath, words, { env })).stdout);
      },
    },
    /** Moorage runs on the machine, within a login. */
    locally: {
      socket: "node-terminal",
      json: async (command: string, ...args: string[]) =>
        parseReply(command, await user.run(`${MOORAGE_THERE} --json ${quote(command, ...args)} || :`)),
    },
    /** Runs `moorage new --host` at a terminal, and answers its question if it asks one. */
    async newAtTerminal(answer: string) {
      const pty = spawn(process.execPath, [program, "new", "--host", destination], {
        env: { ...box.env, ...env },
        cwd: box.home,
        cols: 300,
      });
      let output = "";
      pty.onData((data) => {
        output += data;
        if (data.includes("[y/N]")) pty.write(`${answer}\r`);
      });
      await new Promise((resolve) => pty.onExit(resolve));
      return output;
    },
    /** Without logging in, which would start the user's manager again. */
    tmux: (socket: string, ...args: string[]) =>
      asUser("tmux", "-S", `/tmp/tmux-${user.uid}/${socket}`, ...args),
    /** The pid of each pane that is alive, by session. */
    async panes(socket: string): Promise<Record<string, string>> {
      const format = "#{session_name} #{?pane_dead,,#{pane_pid}}";
      const lines = await guest.tmux(socket, "list-panes", "-a", "-F", format).catch(() => "");
      return Object.fromEntries([...lines.matchAll(/^(\S+) (\d+)$/gm)].map(([, name, pid]) => [name, pid]));
    },
    /** Waits for a session's shell to run a line to its end. */
    async type(socket: string, name: string, line: string) {
      const mark = randomBytes(4).toString("hex");
      await guest.tmux(socket, "send-keys", "-t", `=${name}:`, `${line}; echo done-""${mark}`, "Enter");
      const screen = () => guest.tmux(socket, "capture-pane", "-p", "-t", `=${name}:`);
      await expect.poll(screen).toContain(`done-${mark}`);
      return screen();
    },
    /** Until systemd has done all that it does after a last logout: it has done so for a user who left later. */
    async afterLogout() {
      // From systemd 256 the manager has a session too, which is no login.
      const logins = `loginctl show-user -P Sessions ${user.name} | xargs -r loginctl show-session -p Class -p State`;
      const isIn = async () => /Class=user\nState=(active|online)/.test(await root(`${logins} || :`));
      await until(async () => !(await isIn()), PATIENCE_MS);
      const later = await addUser(box);
      await later.run("systemctl --user is-active default.target || :");
      await expect.poll(() => root(`systemctl is-active user@${later.uid}.service || :`)).toBe("inactive");
    },
    async killUserProcesses() {
      const file = "/etc/systemd/logind.conf.d/moorage-test.conf";
      box.onDispose(() => root(`rm ${file}; systemctl restart systemd-logind`));
      await root(`mkdir -p "$(dirname ${file})"; printf '[Login]\\nKillUserProcesses=yes\\n' >${file}
        systemctl restart systemd-logind`);
    },
    async usePlainTmux() {
      box.onDispose(() => root("rm /usr/local/bin/tmux"));
      await root(`ln -s ${THERE}/plain-tmux/bin/tmux /usr/local/bin/tmux`);
    },
    hasLinger: async () => (await root("ls /var/lib/systemd/linger || :")).includes(user.name),
  };
  return guest;
}

export const test = base.extend<{ guest: Awaited<ReturnType<typeof openGuest>> }>({
  guest: async ({ box }, use) => use(await openGuest(box)),
});

export const checkNamed = ({ checks }, name: string) => checks.find((check) => check.name === name);
