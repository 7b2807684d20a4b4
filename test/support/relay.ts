import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { openProfile } from "../../src/core/store/profile.ts";
import { connectToSocket } from "../../src/core/supervisor/transports/unix-socket.ts";
import { carriedTo } from "../../src/protocol/channel.ts";
import { connect, windowOver } from "./client.ts";
import { MOORAGE, type Sandbox } from "./sandbox.ts";
import { addHost, startSshd } from "./sshd.ts";

/** Puts `moorage`, and the profile that it uses, where only an interactive login shell finds them. */
export function installMoorage(far: Sandbox, script = MOORAGE): void {
  far.write("installed/moorage", `#!/bin/sh\nexec ${process.execPath} ${script} "$@"\n`, 0o755);
  const exports = `export PATH=${far.root}/installed:$PATH MOORAGE_HOME=${far.profile}`;
  appendFileSync(join(far.home, ".bash_profile"), `case $- in *i*) ${exports};; esac\n`);
}

/** A machine behind a real sshd that runs Moorage's daemon. Call it before starting the near supervisor. */
export async function startRelayHost(box: Sandbox, options: Parameters<typeof startSshd>[1] = {}) {
  const remote = await startSshd(box, { ...options, keysForce: true });
  const { far, wire, authorized } = remote;
  installMoorage(far);
  const { child: daemon } = await far.start("daemon");
  return {
    ...remote,
    daemon,
    /** A client on that machine itself. It counts as a window there. */
    owner: () => connect(far),
    /** Shares with a new key, which `alias` then leads to. The flags are those of `moorage share`. */
    async share(alias: string, ...flags: string[]) {
      const key = join(box.root, `${alias}-key`);
      await box.run("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-C", alias, "-f", key]);
      const shared = await far.json("share", "--key", `${key}.pub`, ...flags);
      if (!shared.ok) throw new Error(shared.reason);
      appendFileSync(authorized, `${shared.line}\n`);
      addHost(box, alias, wire.port, key);
      return shared;
    },
  };
}

/** A channel as a relay tab has it, through the sandbox's running supervisor. */
export async function relayChannel(box: Sandbox, destination: string) {
  const home = await connect(box);
  await home.call("relay.connect", { destination });
  home.client.close();
  return carriedTo(destination, await connectToSocket(openProfile(box.env).socket));
}

/** A relay tab's view of the far supervisor, without the window. */
export const connectRelay = async (box: Sandbox, destination: string, far: Sandbox) =>
  windowOver(await relayChannel(box, destination), far);
