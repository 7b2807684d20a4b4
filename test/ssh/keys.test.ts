import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { supervise } from "../support/client.ts";
import { test } from "../support/fixture.ts";
import { describeWith } from "../support/programs.ts";
import { MOORAGE, Sandbox, until } from "../support/sandbox.ts";
import { configureFirst } from "../support/ssh-config.ts";
import { newRemoteNode, REMOTE, startSshd } from "../support/sshd.ts";

/** An ssh-agent that holds one key, with that comment. */
async function keyAgent(box: Sandbox, comment: string) {
  const [socket, key] = [join(box.root, `${comment}.sock`), join(box.root, comment)];
  const child = box.spawn("ssh-agent", ["-D", "-a", socket]);
  await box.run("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-C", comment, "-f", key]);
  const env = { SSH_AUTH_SOCK: socket };
  await until(async () => (await box.run("ssh-add", [key], { env })).status === 0);
  return { child, env };
}

let asked = 0;
/** What `ssh-add -l` says in a terminal. `type` is how the line gets there. */
async function keysIn(box: Sandbox, type: (line: string) => unknown): Promise<string> {
  const path = join(box.home, `keys-${asked++}`);
  await type(`ssh-add -l >${path}.new 2>&1; mv ${path}.new ${path}`);
  await until(() => existsSync(path));
  return readFileSync(path, "utf8");
}

const FORWARD = "IdentityAgent SSH_AUTH_SOCK\nForwardAgent yes";

describeWith(["tmux", "sshd"], "a key agent", () => {
  test("that is forwarded works after a dropped link, in old terminals and new", async ({ box }) => {
    const remote = await startSshd(box);
    const { far, wire, machine } = remote;
    Object.assign(box.env, (await keyAgent(box, "laptop")).env);
    configureFirst(box, FORWARD);
    const window = await supervise(box);
    const keysOf = ({ session }) => keysIn(far, (line) => far.type(session.name, line, REMOTE));
    const old = await newRemoteNode(window, remote);
    expect(await keysOf(old)).toContain("laptop");

    // sshd keeps the socket of a link that hangs, and whoever asks it waits.
    for (const drop of [() => wire.cut(), () => wire.freeze()]) {
      const logins = remote.logins();
      drop();
      await until(() => remote.logins() > logins && window.link(machine) === "up", 30_000);
      await window.sweep(machine);
      expect(await keysOf(old)).toContain("laptop");
    }
    expect(await keysOf(await newRemoteNode(window, remote))).toContain("laptop");
    await far.tmux(REMOTE, "split-window", "-t", `=${old.session.name}:`);
    expect(await keysOf(old)).toContain("laptop");
  });

  test("is that of the laptop that typed last, and the other's again once that has gone", async ({ box }) => {
    const remote = await startSshd(box);
    const { far } = remote;
    configureFirst(box, FORWARD);
    const other = new Sandbox();
    box.onDispose(() => other.dispose());
    Object.assign(box.env, (await keyAgent(box, "first")).env);
    Object.assign(other.env, (await keyAgent(other, "second")).env, {
      MOORAGE_SSH_CONFIG: box.env.MOORAGE_SSH_CONFIG,
    });
    const [first, second] = [await supervise(box), await supervise(other)];
    const node = await newRemoteNode(first, remote);
    const view = await first.view(node.id);
    const keys = () => keysIn(far, (line) => far.type(node.session.name, line, REMOTE));

    await second.call("machine.find", { destination: "far" });
    expect(await keys()).toContain("second");
    view.write("\r");
    await expect.poll(keys).toContain("first");
    await second.call("machine.disconnect", { machine: remote.machine });
    await second.call("machine.connect", { machine: remote.machine });
    expect(await keys()).toContain("second");
    second.child.kill("SIGKILL");
    await expect.poll(keys).toContain("first");
  });

  test("works with a profile that keeps a link of its own, and is not the far machine's own terminals'", async ({
    box,
  }) => {
    const remote = await startSshd(box);
    const { far } = remote;
    const recipe =
      '[ "$SSH_AUTH_SOCK" = ~/.sock ] || ln -sf "$SSH_AUTH_SOCK" ~/.sock; export SSH_AUTH_SOCK=~/.sock\n';
    const { env } = await keyAgent(far, "desktop");
    const desktop = JSON.parse((await far.run(process.execPath, [MOORAGE, "--json", "new"], { env })).stdout);
    const keysOnDesktop = () => keysIn(far, (line) => far.type(desktop.name, line));
    expect(await keysOnDesktop()).toContain("desktop");

    for (const file of [".bashrc", ".bash_profile"]) appendFileSync(join(far.home, file), recipe);
    Object.assign(box.env, (await keyAgent(box, "laptop")).env);
    configureFirst(box, FORWARD);
    const { session } = await newRemoteNode(await supervise(box), remote);
    expect(await keysIn(far, (line) => far.type(session.name, line, REMOTE))).toContain("laptop");
    expect(await keysOnDesktop()).toContain("desktop");
  });

  test("is not forwarded unless the config says so", async ({ box }) => {
    const remote = await startSshd(box);
    Object.assign(box.env, (await keyAgent(box, "laptop")).env);
    configureFirst(box, "IdentityAgent SSH_AUTH_SOCK");
    const { session } = await newRemoteNode(await supervise(box), remote);
    await remote.far.type(session.name, 'echo "[${SSH_AUTH_SOCK-unset}]"', REMOTE);
    await expect.poll(() => remote.far.screen(session.name, REMOTE)).toContain("[unset]");
  });

  test("of this machine is the next login's once it has gone, and not before", async ({ box }) => {
    const [first, second, chosen] = [
      await keyAgent(box, "first"),
      await keyAgent(box, "second"),
      await keyAgent(box, "chosen"),
    ];
    const run = async ({ env }, ...words: string[]) =>
      JSON.parse((await box.run(process.execPath, [MOORAGE, "--json", ...words], { env })).stdout);
    const keysOf = ({ name }) => keysIn(box, (line) => box.type(name, line));
    const old = await run(first, "new");
    const own = await run(first, "new", "--env", `SSH_AUTH_SOCK=${chosen.env.SSH_AUTH_SOCK}`);
    await run(second, "ls");
    expect(await keysOf(old)).toContain("first");

    first.child.kill("SIGKILL");
    const later = await run(second, "new");
    for (const node of [old, later]) expect(await keysOf(node)).toContain("second");
    expect(await keysOf(own)).toContain("chosen");
  });
});

describeWith(["tmux", "sshd"], "a login", () => {
  test("that prints an address shows it, and goes on once the user has been there", async ({ box }) => {
    const { wire } = await startSshd(box);
    const [address, visited] = [`http://127.0.0.1:${wire.port}/a/1b2c`, join(box.root, "visited")];
    const relay =
      "const s = require('net').connect(+process.argv[1], '127.0.0.1'); process.stdin.pipe(s).pipe(process.stdout)";
    const gate = box.program(
      "gate",
      `printf '# To authenticate, visit: \\033[1m%s\\033[m\\n' ${address} >&2; until [ -e ${visited} ]; do sleep 0.1; done; exec ${process.execPath} -e "${relay}" "$1"`,
    );
    configureFirst(box, `ProxyCommand ${gate} %p`);
    const lone = box.spawn(process.execPath, [MOORAGE, "ls", "--host", "far"]);
    let printed = "";
    lone.stderr.on("data", (text) => (printed += text));
    await until(() => printed.includes(address));
    lone.kill();

    const window = await supervise(box);
    let shown = [];
    window.client.subscribe("questions", (questions) => (shown = questions));
    const found = window.client.call("machine.find", { destination: "far" });
    await expect
      .poll(() => shown)
      .toMatchObject([{ machine: "far", kind: "notice", prompt: `# To authenticate, visit: ${address}` }]);
    writeFileSync(visited, "");
    expect(await found).toMatchObject({ ok: true });
    await expect.poll(() => shown).toEqual([]);
  });

  test.for(["SessionType none", "StdinNull yes", "ForkAfterAuthentication yes", "RemoteCommand tmux new"])(
    "works with %s in the config",
    async (setting, { box }) => {
      const remote = await startSshd(box);
      configureFirst(box, setting);
      const window = await supervise(box);
      const view = await window.view((await newRemoteNode(window, remote)).id);
      view.write("echo $((6 * 7))\r");
      await expect.poll(() => view.output).toContain("42");
    },
  );
});
