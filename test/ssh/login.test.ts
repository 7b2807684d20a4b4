import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { supervise } from "../support/client.ts";
import { test } from "../support/fixture.ts";
import { describeWith } from "../support/programs.ts";
import { isRunning, until } from "../support/sandbox.ts";
import { addHost, newRemoteNode, REMOTE, startSshd } from "../support/sshd.ts";

import { onTerminal } from "../support/terminal.ts";

const FOLDER = `a b 'c' "d" $(touch expanded) #(touch formatted) é世界!`;
const RC_FILES = { bash: ".bashrc", zsh: ".zshenv", fish: ".config/fish/config.fish", tcsh: ".tcshrc" };

/** Answers ssh's questions in order, as a window would, and gives back those that were asked. */
function answer(window, ...answers: (string | null)[]) {
  const asked = [];
  window.client.subscribe("questions", ([question]) => {
    if (!question || asked.some(({ id }) => id === question.id)) return;
    asked.push(question);
    window.client.call("machine.answerSsh", { questionId: question.id, answer: answers.shift() ?? null });
  });
  return asked;
}

describeWith(["tmux", "sshd", "zsh", "fish", "tcsh"], "a login shell that prints banners", () => {
  for (const [shell, rcFile] of Object.entries(RC_FILES)) {
    test(`${shell} starts, shows, lists and ends a terminal in an awkward folder`, async ({ box }) => {
      const { far, machine } = await startSshd(box, { shell });
      far.write(`home/${rcFile}`, `printf 'Welcome\\nno newline'\nsh -c 'echo warning >&2'\n`);
      mkdirSync(join(far.home, FOLDER));
      const { name, reason } = await box.json(
        "new",
        "--host",
        "far",
        "--cwd",
        FOLDER,
        "--title",
        FOLDER,
        "--",
        "sh",
        "-c",
        'pwd >~/folder; echo "$0" >~/word; echo $$ >~/pid; cat',
        FOLDER,
      );
      expect(reason).toBeUndefined();
      const pid = await far.pidFrom("pid");
      expect(["folder", "word"].map((file) => readFileSync(join(far.home, file), "utf8"))).toEqual([
        `${far.home}/${FOLDER}\n`,
        `${FOLDER}\n`,
      ]);

      const window = await supervise(box);
      const view = await window.view(window.seen.workspace.nodes[0].id);
      view.write("~.héllo 世界\r\x1b\r");
      await until(() => view.output.includes("~.héllo 世界"));
      expect(view.output.startsWith("\x1b")).toBe(true);
      await until(async () => (await far.screen(name, REMOTE)).includes("^["));
      expect((await window.sweep(machine)).sessions).toMatchObject([
        { name, title: FOLDER, project: FOLDER },
      ]);
      expect((await window.call("machine.completeFolder", { machine, path: "~/a" })).folders).toEqual([
        `~/${FOLDER}`,
      ]);
      expect((await box.json("kill", name, "--host", "far", "--yes")).ok).toBe(true);
      expect(isRunning(pid)).toBe(false);
      expect(
        (await far.run("find", [far.root, "-name", "expanded", "-o", "-name", "formatted"])).stdout,
      ).toBe("");
    });
  }
});

describeWith(["tmux", "sshd"], "ssh's questions", () => {
  const passphrase = "-n ö $x 'y' \\z ";

  test("about a new host key and a passphrase go to the window, and no answer is stored", async ({ box }) => {
    const remote = await startSshd(box, { known: false, passphrase });
    const window = await supervise(box);
    const asked = answer(window, "yes", "wrong", passphrase);
    await newRemoteNode(window, remote);
    expect(asked).toMatchObject([
      { machine: "far", kind: "confirm", prompt: expect.stringContaining("SHA256:") },
      { kind: "secret", prompt: expect.stringMatching(/^Enter passphrase/) },
      { kind: "secret", prompt: expect.stringMatching(/^That answer was not accepted\.\nEnter passphrase/) },
    ]);
    expect(readFileSync(join(box.root, "known_hosts"), "utf8")).toContain("ssh-ed25519");
    expect((await box.run("grep", ["-rlF", "-D", "skip", "-e", passphrase, box.profile])).stdout).toBe("");
  });

  test("that are refused log in nowhere, and are not asked again unasked", async ({ box }) => {
    const remote = await startSshd(box, { known: false });
    const window = await supervise(box);
    answer(window, null);
    expect((await window.client.call("machine.find", { destination: "far" })).reason).toContain("cancelled");
    expect([remote.logins(), existsSync(join(box.root, "known_hosts"))]).toEqual([0, false]);
  });

  test("that are refused after a drop are not asked again by what was waiting", async ({ box }) => {
    const remote = await startSshd(box, { passphrase });
    const window = await supervise(box);
    const asked = answer(window, passphrase, null, passphrase);
    const node = await newRemoteNode(window, remote);
    const view = await window.view(node.id);
    remote.wire.cut();
    await until(() => view.closed || asked.length > 2);
    expect([asked.length, window.link(remote.machine)]).toEqual([2, "failed"]);
    await window.call("machine.connect", { machine: remote.machine });
    await until(() => window.node(node.id).state === "live");
  });

  test("that are refused for a further master are not asked again for each terminal", async ({ box }) => {
    const remote = await startSshd(box, { passphrase });
    const window = await supervise(box);
    const asked = answer(window, passphrase);
    const node = await newRemoteNode(window, remote);
    const views = await Promise.allSettled(Array.from({ length: 9 }, () => window.view(node.id)));
    expect([asked.length, views.filter(({ status }) => status === "fulfilled").length]).toEqual([2, 5]);
  });

  test("fail clearly where nobody can answer", async ({ box }) => {
    await startSshd(box, { passphrase });
    const failure = {
      ok: false,
      reason: expect.stringMatching(/no window or terminal to ask in.*passphrase/),
    };
    expect(await box.json("ls", "--host", "far")).toEqual(failure);
    await box.serve();
    expect(await box.json("ls", "--host", "far")).toEqual(failure);
  });

  test("that came before any window are asked once one opens", async ({ box }) => {
    const remote = await startSshd(box, { passphrase });
    const first = await supervise(box);
    answer(first, passphrase);
    await newRemoteNode(first, remote);
    first.child.kill();
    await once(first.child, "exit");

    const window = await supervise(box);
    await until(() => window.link(remote.machine) === "failed");
    answer(window, passphrase);
    await expect.poll(() => window.link(remote.machine)).toBe("up");
  });

  test("are asked on a command's own terminal, which does not show the answer", async ({ box }) => {
    await startSshd(box, { passphrase: "sesame" });
    const terminal = onTerminal(box, ["ls", "--host", "far"]);
    await until(() => terminal.output.includes("passphrase"));
    terminal.pty.write("sesame\r");
    expect(await terminal.exited).toBe(0);
    expect(terminal.output).toMatch(/^far\b/m);
    expect(terminal.output).not.toContain("sesame");
  });

  test("with no supervisor come before the lock is taken, and once for a whole command", async ({ box }) => {
    const remote = await startSshd(box, { passphrase: "sesame" });
    await remote.far.orphan("nt-a", undefined, REMOTE);
    const terminal = onTerminal(box, ["kill", "nt-a", "--host", "far"]);
    await until(() => terminal.output.includes("passphrase"));
    expect((await box.json("new")).ok).toBe(true);
    terminal.pty.write("sesame\r");
    await until(() => terminal.output.includes("End it?"));
    terminal.pty.write("y\r");
    expect([await terminal.exited, remote.logins(), await remote.far.sessionNames(REMOTE)]).toEqual([
      0,
      1,
      [],
    ]);
  });

  test("do not include a host key that has changed, which is refused and not retried", async ({ box }) => {
    const [remote, other] = [await startSshd(box), await startSshd(box, { alias: "other" })];
    await box.json("new", "--host", "far");
    box.write("known_hosts", "");
    other.trust(remote.wire.port);
    const window = await supervise(box);
    await until(() => window.link(remote.machine) === "failed");
    expect(window.seen.workspace.nodes[0]).toMatchObject({
      state: "unreachable",
      note: expect.stringContaining("Host key verification failed"),
    });
    expect(remote.logins()).toBe(1);
  });
});

describeWith(["tmux", "sshd"], "the user's SSH config", () => {
  test("applies with its ProxyJump, which is part of the machine's identity", async ({ box }) => {
    const [gate, remote] = [
      await startSshd(box, { alias: "gate", passphrase: "gate" }),
      await startSshd(box),
    ];
    addHost(
      box,
      "behind",
      remote.wire.port,
      remote.key,
      "ProxyJump gate\n  RemoteCommand false\n  RequestTTY force\n  ControlMaster auto\n  ControlPersist 10m",
    );
    const window = await supervise(box);
    answer(window, "gate");
    const node = await newRemoteNode(window, { ...remote, alias: "behind" });
    expect(node.session.machine).toBe(`${remote.machine} via gate`);
    expect((await window.view(node.id)).closed).toBe(null);
    expect([gate.logins(), remote.logins()]).toEqual([1, 1]);
  });

  test("does not hide why a login was refused, however quiet it is", async ({ box }) => {
    const remote = await startSshd(box);
    addHost(box, "quiet", remote.wire.port, join(box.root, "no-such-key"), "LogLevel QUIET");
    expect((await box.json("ls", "--host", "quiet")).reason).toContain("Permission denied");
  });

  test("offers its aliases, those of included files too, and no pattern", async ({ box }) => {
    box.write(
      "home/.ssh/config",
      '\ufeffHost a b.example # two\r\nhost="c"\r\n  HostName x\r\nInclude more/* ~/.ssh/config\r\nHost * !d e?\r\n',
    );
    box.write("home/.ssh/more/one file", "\tHOST  f a");
    const window = await supervise(box);
    expect((await window.call("machine.aliases")).aliases).toEqual(["a", "b.example", "c", "f"]);
  });
});
