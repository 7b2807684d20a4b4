import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { supervise, superviseHere } from "../support/client.ts";
import { test } from "../support/fixture.ts";
import { describeWith } from "../support/programs.ts";
import { type Sandbox, until } from "../support/sandbox.ts";
import { mayMount, smallDisk } from "../support/small-disk.ts";
import { newRemoteNode, REMOTE, startSshd } from "../support/sshd.ts";
import { installStandIns, ready, tell } from "../support/stand-ins.ts";

const onFar =
  (box: Sandbox) =>
  (command: string, ...words: string[]) =>
    box.json(command, "--host", "far", ...words);

/** A far machine whose home is a small disk of its own. */
async function startOnSmallDisk(box: Sandbox) {
  const { far } = await startSshd(box);
  installStandIns(far);
  const profile = readFileSync(join(far.home, ".bash_profile"));
  rmSync(far.home, { recursive: true });
  const disk = await smallDisk(far, far.home);
  writeFileSync(disk.outside(".bash_profile"), profile);
  // The stand-in dies where it cannot write its status file.
  for (const folder of [disk.outside(".claude"), join(far.root, "statuses")]) mkdirSync(folder);
  symlinkSync(join(far.root, "statuses"), disk.outside(".claude/sessions"));
  const login = far.write("login-within", readFileSync(join(far.root, "far-login")), 0o755);
  far.write("far-login", `#!/bin/sh\nexec nsenter ${disk.inside.join(" ")} ${login}\n`);
  const remount = async (how: string) =>
    expect(
      await far.run("nsenter", [...disk.inside, "mount", "-o", `remount,bind,${how}`, far.home]),
    ).toMatchObject({ status: 0 });
  const faults = {
    "read-only": { cause: () => remount("ro"), mend: () => remount("rw") },
    full: { cause: disk.fill, mend: disk.makeRoom },
  };
  return { far, disk, faults };
}

describeWith(["tmux", "sshd"], "a far home", () => {
  describe.runIf(mayMount).for(["read-only", "full"] as const)("that is %s", (fault) => {
    test("is named by doctor, wakes what slept before, and lets no agent sleep", async ({ box }) => {
      const { far, disk, faults } = await startOnSmallDisk(box);
      await supervise(box);
      const there = onFar(box);
      const [agent, shell] = [(await there("new", "--", "claude")).name, (await there("new")).name];
      const id = await ready(far, agent, 1, REMOTE);
      await tell(far, agent, ["hello", "done"], REMOTE);
      expect(await there("sleep", agent)).toMatchObject({ ok: true });
      expect((await there("doctor")).checks).toContainEqual(
        expect.objectContaining({ name: "home", status: "ok" }),
      );

      rmSync(disk.outside(".moorage"), { recursive: true });
      await faults[fault].cause();
      const named = expect.stringMatching(new RegExp(`${far.home}\\S* is (on a disk that is )?${fault}`));
      expect(await there("wake", agent)).toMatchObject({ ok: true, warnings: [named] });
      expect(await ready(far, agent, 1, REMOTE)).toBe(id);
      expect(await there("sleep", agent)).toMatchObject({ ok: false, reason: named });
      expect(await there("sleep", shell)).toMatchObject({ ok: true });
      expect(await there("wake", shell)).toMatchObject({ ok: true, warnings: [] });
      expect((await far.sessionNames(REMOTE)).sort()).toEqual([agent, shell].sort());

      const warning = { status: "warning", detail: named };
      expect((await there("doctor")).checks).toContainEqual(
        expect.objectContaining({ name: "home", ...warning }),
      );
      expect((await box.json("doctor")).checks).toContainEqual(
        expect.objectContaining({ name: "far", ...warning }),
      );
      expect(
        readdirSync(disk.outside(""), { recursive: true }).filter((name) =>
          /probe|\.\d+$/.test(String(name)),
        ),
      ).toEqual([]);

      await faults[fault].mend();
      expect(await there("sleep", agent)).toMatchObject({ ok: true });
    });
  });

  test("that has never taken a key warns that a shell would wake without its variables", async ({ box }) => {
    const { far } = await startSshd(box);
    far.write("home/.local/state", "");
    expect(await onFar(box)("new", "--env", "STAGE=test")).toMatchObject({
      ok: true,
      warnings: [expect.stringContaining("would wake without them")],
    });
  });

  test("gets its deleted kit back at a start and at a wake", async ({ box }) => {
    const { far } = await startSshd(box);
    installStandIns(far);
    const there = onFar(box);
    const hook = join(far.home, ".moorage/kit/claude/hooks/stop.sh");
    const { name } = await there("new", "--", "claude");
    await ready(far, name, 1, REMOTE);
    await there("sleep", name);
    for (const words of [["wake", name], ["new"]] as [string, ...string[]][]) {
      rmSync(join(far.home, ".moorage"), { recursive: true });
      expect(await there(...words)).toMatchObject({ ok: true });
      expect(existsSync(hook)).toBe(true);
    }
  });

  test("gets it back for the agents that run, within a minute and when a turn begins", async ({ box }) => {
    const remote = await startSshd(box);
    const { far } = remote;
    installStandIns(far);
    const window = await superviseHere(box);
    const { name } = (await newRemoteNode(window, remote, { command: ["claude"] })).session;
    await ready(far, name, 1, REMOTE);
    const kit = join(far.home, ".moorage/kit");
    const look = () => window.call("machine.status", { machine: remote.machine });
    await until(async () => (await look()).sessions[0].turn === "idle");

    rmSync(join(far.home, ".moorage"), { recursive: true });
    await tell(far, name, ["hello"], REMOTE);
    await look();
    await until(() => existsSync(join(kit, "edition")));

    rmSync(join(far.home, ".moorage"), { recursive: true });
    await window.clock.advance(61_000);
    await until(() => existsSync(join(kit, "claude/hooks/stop.sh")));
  });
});
