import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { test } from "../support/fixture.ts";
import { describeWith } from "../support/programs.ts";
import { startRelayHost } from "../support/relay.ts";
import { Sandbox, until } from "../support/sandbox.ts";

describeWith(["tmux", "sshd"], "moorage share", () => {
  test("takes a key as people save it, refuses what is none, and edits no file", async ({ box }) => {
    const path = join(box.root, "key");
    await box.run("ssh-keygen", [
      "-q",
      "-t",
      "ecdsa",
      "-N",
      "",
      "-C",
      `--view "$(x)" o'neil@lap top`,
      "-f",
      path,
    ]);
    const key = readFileSync(`${path}.pub`, "utf8");
    const share = (text: string, ...flags: string[]) =>
      box.json("share", "--key", box.write("given.pub", text), ...flags);

    const clean = await share(key);
    const [type, blob] = key.split(" ");
    expect(clean.line).toMatch(
      /^restrict,command="[^"]* relay --guest view-x-o-neil@lap-top --key SHA256:\S+" /,
    );
    expect(clean.line).toContain(`" ${type} ${blob} `);
    expect((await box.run("ssh-keygen", ["-l", "-f", box.write("line", clean.line)])).stdout).toContain(
      clean.key,
    );
    expect(await share(`\ufeff# sent by mail\r\n\r\n  ${key.trim()}  \r\n`)).toEqual(clean);

    const inRfcForm = (await box.run("ssh-keygen", ["-e", "-f", `${path}.pub`])).stdout;
    for (const [text, why] of [
      [readFileSync(path, "utf8"), /private key/],
      [key + key, /several keys/],
      [inRfcForm, /ssh-keygen -i/],
      [`command="sh" ${key}`, /not a public key/],
      [`${type} ${blob.slice(0, 60)}`, /not a public key/],
      [`ssh-rsa ${blob}`, /not a public key/],
      ["", /not a public key/],
    ])
      expect(await share(text)).toEqual({ ok: false, reason: expect.stringMatching(why) });
    expect((await box.json("share", "--key", "missing.pub")).reason).toMatch(/missing.pub could not be read/);
    expect((await share(key, "--view", "--project", "nowhere")).reason).toContain(
      "There is no project nowhere",
    );

    const typing = await box.moorage("share", "--key", `${path}.pub`);
    expect([typing.stdout, typing.stderr]).toEqual([
      `${clean.line}\n`,
      expect.stringContaining("has a shell"),
    ]);
    for (const words of [["share", "--key", `${path}.pub`], ["relay"]])
      expect(await box.moorage(...words, "--project", "any")).toMatchObject({
        status: 2,
        stderr: expect.stringContaining("has a shell"),
      });
    expect(existsSync(join(box.home, ".ssh"))).toBe(false);

    const authorized = box.write("home/.ssh/authorized_keys", `# ${key}${key}`);
    expect((await share(key, "--view")).warnings).toEqual([expect.stringContaining("already on line 2")]);
    expect(readFileSync(authorized, "utf8")).toBe(`# ${key}${key}`);
  });

  test("gives a key its scope and no shell, whatever the project is called later", async ({ box }) => {
    const far = new Sandbox();
    box.onDispose(() => far.dispose());
    far.env.MOORAGE_HOME = join(far.root, "it's a $profile");
    const { share, owner } = await startRelayHost(box, { far });
    const there = await owner();
    const create = (folder: string) =>
      there.call("project.create", { machine: "local", folder, name: "Shop" });
    const { projectId } = await create("~");
    await share("eye", "--view", "--project", " shop ");
    await share("hand");
    await create("/tmp");
    await expect(share("other", "--view", "--project", "Shop")).rejects.toThrow(/Several projects.*\/tmp/);
    await there.call("project.update", { projectId, name: "Renamed" });
    expect((await box.json("status", "--relay", "eye")).projects).toMatchObject([{ name: "Renamed" }]);

    const ssh = await box.run("ssh", ["-F", box.env.MOORAGE_SSH_CONFIG, "eye", `touch ${far.home}/ran`]);
    expect([ssh.stdout.trim(), existsSync(join(far.home, "ran"))]).toEqual(["<moorage-relay>", false]);
    expect((await box.json("ls", "--host", "eye")).reason).toContain("only as a relay");

    const { name } = await box.json("new", "--relay", "hand");
    await until(async () => (await far.screen(name)).includes("$"));
    expect((await box.json("kill", name, "--yes", "--relay", "eye")).ok).toBe(false);
    await box.json("kill", name, "--yes", "--relay", "hand");
    expect((await far.json("log")).events).toMatchObject([{ action: "end", by: "hand" }]);

    await there.call("project.delete", { projectId, confirmed: [] });
    expect((await box.json("status", "--relay", "eye")).reason).toContain("no longer there");
  });
});
