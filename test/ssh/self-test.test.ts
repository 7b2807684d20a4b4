import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync } from "node:fs";
import { text } from "node:stream/consumers";
import { expect } from "vitest";
import { superviseHere } from "../support/client.ts";
import { test } from "../support/fixture.ts";
import { describeWith } from "../support/programs.ts";
import { MOORAGE, until } from "../support/sandbox.ts";
import {
  expectNothingPrivate,
  expectPassed,
  PATIENT_SECONDS,
  SLOW,
  watchStages,
} from "../support/self-tests.ts";
import { newRemoteNode, REMOTE, startSshd } from "../support/sshd.ts";

const selfTestOn = (host: string) => [
  "doctor",
  "--self-test",
  "--timeout",
  String(PATIENT_SECONDS),
  "--host",
  host,
];

describeWith(["tmux", "sshd"], "the self-test over SSH", () => {
  test(
    "passes with one login and without Node or procps, and touches nothing of the user's",
    SLOW,
    async ({ box }) => {
      const { far, alias, logins } = await startSshd(box);
      const stages = [watchStages(box), watchStages(far)];
      if (process.platform === "linux")
        for (const name of ["node", "ps", "free"]) far.program(name, "exit 127");
      await far.orphan("nt-precious", undefined, REMOTE);
      const { checks } = await box.json(...selfTestOn(alias));

      expectPassed(checks);
      expectNothingPrivate(checks, alias);
      expect(logins()).toBe(1);
      for (const { leftovers } of stages) expect(await leftovers()).toEqual([]);
      expect([readdirSync(far.home), existsSync(box.profile)]).toEqual([[".bash_profile"], false]);
      await far.orphan("nt-next", undefined, REMOTE);
      expect(await far.format("nt-next", "#{session_id}", REMOTE)).toBe("$1");
    },
  );

  test(
    "a supervisor runs one at a time over the link that it has, and its terminals go on",
    SLOW,
    async ({ box }) => {
      const remote = await startSshd(box);
      const window = await superviseHere(box);
      const node = await newRemoteNode(window, remote);
      const view = await window.view(node.id);
      const run = () => window.call("doctor.selfTest", { machine: remote.machine });
      const [first, second] = await Promise.all([run(), run()]);

      expectPassed(first.checks);
      expect(second).toEqual(first);
      view.write("echo still-$((6 * 7))\r");
      await until(() => view.output.includes("still-42"));
      expect((await window.sweep(remote.machine)).sessions).toMatchObject([{ nodeId: node.id }]);
      expect(remote.logins()).toBe(1);
    },
  );

  test("Ctrl+C, which reaches its ssh programs too, leaves nothing there", SLOW, async ({ box }) => {
    const { far, alias } = await startSshd(box);
    const stages = watchStages(far);
    const child = spawn(process.execPath, [MOORAGE, "--json", ...selfTestOn(alias)], {
      env: box.env,
      detached: true,
    });
    box.onDispose(() => child.kill("SIGKILL"));
    const [output, exit] = [text(child.stdout), once(child, "exit")];
    await until(() => stages.has("start"), 50_000);
    process.kill(-child.pid, "SIGINT");

    expect(JSON.parse(await output)).toMatchObject({ ok: false, reason: "The self-test was interrupted." });
    expect(await exit).toEqual([1, null]);
    expect(await stages.leftovers()).toEqual([]);
  });

  test("a login that is refused is a broken check that names no host", async ({ box }) => {
    const { alias } = await startSshd(box, { known: false });
    const { ok, reason, checks } = await box.json(...selfTestOn(alias));
    expect([ok, reason]).toEqual([false, expect.stringContaining("The machine could not be reached")]);
    expectNothingPrivate(checks, alias);
  });

  test("a confined machine runs nothing once its folder is gone", async ({ box }) => {
    const { far, alias } = await startSshd(box);
    const { core } = await superviseHere(box);
    const confined = (await core.machines.find(alias)).machine.confinedTo(`${far.root}/gone`);
    const result = await confined.run(["touch", `${far.root}/ran`], { timeoutMs: 5000 });
    expect([result.stderr, existsSync(`${far.root}/ran`)]).toEqual(["The private folder is gone.\n", false]);
  });
});
