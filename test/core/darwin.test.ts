import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { LocalMachine } from "../../src/core/machine/local.ts";
import { superviseHere } from "../support/client.ts";
import { escapeFrom } from "../support/escapes.ts";
import { test } from "../support/fixture.ts";
import { installMacTools } from "../support/mac-tools.ts";
import { describeWith } from "../support/programs.ts";
import { isRunning, MB, until } from "../support/sandbox.ts";

function onMac(box) {
  installMacTools(box);
  box.write("ps.log", "");
  return superviseHere(box, { machine: new LocalMachine(box.env, "darwin") });
}
const psLog = (box) => readFileSync(join(box.root, "ps.log"), "utf8");

describeWith(["tmux"], "a machine read through ps, top and lsof", () => {
  test("joins footprints, keeps RSS for a pid that top missed, and ends members", async ({ box }) => {
    const { newNode, sweep, call } = await onMac(box);
    const { session } = await newNode();
    const members = await escapeFrom(box, session.name, ["setsid", "env-i"]);
    box.write("footprints", `${members[0]}  300M+\n`);
    const { memory, sessions } = await sweep();
    expect(memory).toMatchObject({ totalBytes: 8192 * MB, availableBytes: 7168 * MB });
    expect(sessions[0]).toMatchObject({
      childCount: 2,
      processes: [{ pid: members[0], memoryBytes: 300 * MB }, {}, {}],
    });
    expect(sessions[0].processes[1].memoryBytes).toBeGreaterThan(0);

    await call("session.end", { session });
    expect(members.filter(isRunning)).toEqual([]);
    expect(psLog(box)).toMatch(/^(begin C UTC\nend\n)+$/);
  });

  test.for([
    ["echo 'ps: denied' >&2; exit 1", "ps failed: ps: denied"],
    ["exit 0", "ps listed no processes."],
  ])("a ps that does %s means could not measure", async ([hook, reason], { box }) => {
    const { sweep } = await onMac(box);
    box.write("ps.hook", hook);
    await expect(sweep()).rejects.toThrow(reason);
  });

  test("without vm_stat there is no reading", async ({ box }) => {
    const { sweep } = await onMac(box);
    box.program("vm_stat", "exit 1");
    expect(await sweep()).toMatchObject({
      memory: null,
      breakdown: null,
      warnings: [expect.stringContaining("vm_stat failed")],
    });
  });

  test("a ps that takes 20 s never runs twice at once, and the watch backs off", async ({ box }) => {
    const { clock, sweep } = await onMac(box);
    box.write("ps.hook", `while [ -e ${box.root}/ps.hook ]; do sleep 0.02; done`);
    const watching = clock.advance(1000);
    await until(() => psLog(box).includes("begin"));
    const sweeps = Promise.all([sweep(), sweep(), sweep()]);
    clock.time += 20_000;
    rmSync(join(box.root, "ps.hook"));
    await Promise.all([watching, sweeps]);
    expect(psLog(box)).toMatch(/^(begin C UTC\nend\n){2,4}$/);

    const afterSweeps = psLog(box);
    await clock.advance(35_000);
    expect(psLog(box)).toBe(afterSweeps);
  });
});
