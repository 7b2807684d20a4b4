import { spawn } from "node:child_process";
import { appendFileSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { startNamespace } from "./namespace.ts";
import { onPath } from "./on-path.ts";
import { Sandbox, until } from "./sandbox.ts";
import { freePort, Wire } from "./wire.ts";

export const REMOTE = "nodeterm-rmt";

type Options = {
  alias?: string;
  /** The login shell there. */
  shell?: string;
  sshdConfig?: string;
  passphrase?: string;
  /** False leaves the host's key unknown to ssh. */
  known?: boolean;
  /** The other machine's home, tmux folder and PATH. A new one by default. */
  far?: Sandbox;
  /** Gives sshd, and all that its logins start, a network of its own. Skip the test unless `mayIsolate`. */
  isolated?: boolean;
  /** Lets each line of authorized_keys force a command of its own. */
  keysForce?: boolean;
};

/** Names the machine in the sandbox's SSH config. */
export function addHost(box: Sandbox, alias: string, port: number, key: string, more = ""): void {
  box.env.MOORAGE_SSH_CONFIG = join(box.root, "ssh_config");
  const settings = [
    "HostName 127.0.0.1",
    `Port ${port}`,
    `User ${userInfo().username}`,
    `IdentityFile ${key}`,
    "IdentitiesOnly yes",
    "IdentityAgent none",
    `UserKnownHostsFile ${box.root}/known_hosts`,
    "GlobalKnownHostsFile /dev/null",
    // The default key exchange takes a tenth of a second of CPU at each end.
    "KexAlgorithms curve25519-sha256",
    more,
  ];
  appendFileSync(box.env.MOORAGE_SSH_CONFIG, `Host ${alias}\n  ${settings.join("\n  ")}\n`);
}

/** A real sshd on loopback, whose logins land in a sandbox of their own. Call it before starting a supervisor. */
export async function startSshd(box: Sandbox, options: Options = {}) {
  const { alias = "far", shell = "bash", sshdConfig = "", passphrase = "", known = true } = options;
  const far = options.far ?? new Sandbox();
  if (!options.far) box.onDispose(() => far.dispose());
  const [hostKey, key] = [join(far.root, `${alias}-host`), join(box.root, `${alias}-key`)];
  await far.run("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", hostKey]);
  await box.run("ssh-keygen", ["-q", "-t", "ed25519", "-a", "1", "-N", passphrase, "-f", key]);

  const port = await freePort();
  const { MOORAGE_HOME, MOORAGE_SSH_CONFIG, ...variables } = { ...far.env, SHELL: onPath(shell) } as Record<
    string,
    string
  >;
  const login = far.write(
    `${alias}-login`,
    `#!/bin/sh\ncd && exec "$SHELL" -c "$SSH_ORIGINAL_COMMAND"\n`,
    0o755,
  );
  const forced = `command="exec ${login}" ${readFileSync(`${key}.pub`)}`;
  const authorized = options.keysForce ? far.write(`${alias}-authorized`, forced) : `${key}.pub`;
  const config = far.write(
    `${alias}-sshd_config`,
    [
      sshdConfig,
      `ListenAddress 127.0.0.1:${port}`,
      `HostKey ${hostKey}`,
      `AuthorizedKeysFile ${authorized}`,
      ...[
        "PidFile none",
        "StrictModes no",
        "UsePAM no",
        "PermitUserRC no",
        "PasswordAuthentication no",
        "KbdInteractiveAuthentication no",
      ],
      `SetEnv ${Object.entries(variables)
        .map(([name, value]) => `"${name}=${value}"`)
        .join(" ")}`,
      options.keysForce ? "" : `ForceCommand exec ${login}`,
    ].join("\n"),
  );
  if (process.getuid() === 0 && process.platform === "linux") mkdirSync("/run/sshd", { recursive: true });
  const log = join(far.root, `${alias}-sshd.log`);
  const namespace = options.isolated ? await startNamespace(far) : null;
  await namespace?.expose(port);
  const [program, ...args] = [...(namespace?.enter ?? []), onPath("sshd"), "-D", "-f", config, "-E", log];
  const sshd = spawn(program, args, { env: far.env, stdio: "ignore" });
  const wire = new Wire(port);
  box.onDispose(() => {
    wire.close();
    sshd.kill("SIGKILL");
  });
  const readLog = () => (existsSync(log) ? readFileSync(log, "utf8") : "");
  await until(() => readLog().includes("Server listening"));
  // Any sooner, and the system could give it the port that sshd is about to take.
  await wire.listen();

  /** Makes ssh know this host's key at a port. */
  const trust = (at: number) =>
    appendFileSync(join(box.root, "known_hosts"), `[127.0.0.1]:${at} ${readFileSync(`${hostKey}.pub`)}`);
  if (known) trust(wire.port);
  addHost(box, alias, wire.port, key);
  return {
    far,
    wire,
    /** Null unless it is `isolated`. */
    namespace,
    alias,
    key,
    trust,
    /** Its authorized_keys. */
    authorized,
    /** sshd's own port, behind the wire. */
    port,
    /** Its id. Its label is the alias. */
    machine: `${userInfo().username}@127.0.0.1:${wire.port}`,
    logins: () => readLog().split("Accepted publickey").length - 1,
  };
}

export type Remote = Awaited<ReturnType<typeof startSshd>>;

/** A node there, in a window's project, once its shell has prompted. */
export async function newRemoteNode(
  window,
  { far, alias }: Remote,
  options: { command?: string[]; title?: string } = {},
) {
  const { machine } = await window.call("machine.find", { destination: alias });
  const { nodeId, name } = await window.call("node.create", { place: { machine, folder: "~" }, ...options });
  if (!options.command) await until(async () => (await far.screen(name, REMOTE)).includes("$"));
  return window.node(nodeId);
}
