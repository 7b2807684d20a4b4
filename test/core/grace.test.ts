import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { query, superviseHere } from "../support/client.ts";
import { escapeFrom, sleeper } from "../support/escapes.ts";
import { test } from "../support/fixture.ts";
import { onPath } from "../support/on-path.ts";
import { describeWith } from "../support/programs.ts";
import { isRunning, type Sandbox } from "../support/sandbox.ts";

/** It has no handler for SIGHUP, as most programs have none. */
async function slowToEnd(box: Sandbox, session: string, name: string, seconds: number, writes: boolean) {
  const step = `select undef, undef, undef, 0.25; ${writes ? 'syswrite LOG, "flushing\\n"' : ""}`;
  const script = `open LOG, ">${name}.log"; $SIG{TERM} = sub { for (1 .. ${4 * seconds}) { ${step} } open F, ">${name}.done"; exit }; open F, ">${name}"; print F $$; close F; sleep 600`;
  await box.type(session, `setsid -f perl ${box.write(`${name}.pl`, script)}`);
  await box.pidFrom(name);
  return () => existsSync(join(box.home, `${name}.done`));
}

describeWith(["tmux"], "the time after SIGTERM", () => {
  test.concurrent("is enough by default for a program that needs four seconds", async ({ box, expect }) => {
    const { name } = await box.json("new");
    const hasFinished = await slowToEnd(box, name, "slow", 4, false);
    expect((await box.json("kill", name, "--yes")).survivors).toEqual([]);
    expect(hasFinished()).toBe(true);
  });

  test.concurrent("is also for what a handler starts to finish with", async ({ box, expect }) => {
    const { name } = await box.json("new");
    box.program(
      "saver",
      "trap 'sleep 4 && : >saved; exit' TERM; echo $$ >saver; while :; do sleep 0.2; done",
    );
    await box.type(name, "setsid -f saver >/dev/null 2>&1");
    await box.pidFrom("saver");
    await box.json("kill", name, "--yes");
    expect(existsSync(join(box.home, "saved"))).toBe(true);
  });

  test.concurrent.for([
    ["a silent one is killed", false, {}, false],
    ["one that keeps writing is waited for", true, {}, true],
    ["but not past its own limit", true, { writingGraceSeconds: 2 }, false],
  ] as const)("is a setting: %s", async ([, writes, more, finishes], { box, expect }) => {
    box.write("profile/settings.json", JSON.stringify({ kill: { graceSeconds: 1, ...more } }));
    const { name } = await box.json("new");
    const hasFinished = await slowToEnd(box, name, "slow", 5, writes);
    expect((await box.json("kill", name, "--yes")).survivors).toEqual([]);
    expect([hasFinished(), box.pids().filter(isRunning)]).toEqual([finishes, []]);
  });
});

describeWith(["tmux"], "an ending that was never settled", () => {
  /** tmux fails from the kill on, so the intent stays while the session lives. */
  async function interruptedSleep(box: Sandbox, name: string) {
    box.program(
      "tmux",
      `case "$*" in *kill-session*) : >~/failing;; esac; [ ! -e ~/failing ] && exec ${onPath("tmux")} "$@"`,
    );
    expect((await box.json("sleep", name, "--force")).reason).toContain("could not be confirmed");
    await box.run("rm", [join(box.root, "bin/tmux")]);
  }

  test.for(["a command that only reads", "a supervisor"])(
    "is finished by %s no further than it was written",
    async (by, { box }) => {
      const { name } = await box.json("new");
      box.program(
        "forker",
        `echo $$ >forker; until [ -e fork ]; do sleep 0.05; done; ${sleeper("forked")} & wait`,
      );
      await box.type(name, "setsid -f forker");
      const recorded = await box.pidFrom("forker");
      await interruptedSleep(box, name);
      const later = await escapeFrom(box, name, ["nohup", "setsid"]);
      box.write("home/fork", "");
      const forked = await box.pidFrom("forked");
      await box.tmux("node-terminal", "kill-session", "-t", `=${name}`);

      await (by === "a supervisor" ? superviseHere(box) : box.json("ls"));
      await expect.poll(() => query(box, "SELECT id FROM ledger_endings WHERE NOT settled")).toEqual([]);
      expect([recorded, ...later, forked].filter(isRunning)).toEqual(
        by === "a supervisor" ? later : [...later, forked],
      );
    },
  );
});
