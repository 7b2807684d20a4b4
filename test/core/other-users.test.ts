import { spawnSync } from "node:child_process";
import { chmodSync, chownSync, copyFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { test } from "../support/fixture.ts";
import { onPath } from "../support/on-path.ts";
import { describeWith } from "../support/programs.ts";
import { isRunning, MB, MOORAGE, type Sandbox, until } from "../support/sandbox.ts";

const [USER, OTHER] = [65534, 65533];
const as = (uid: number) => [`--reuid=${uid}`, `--regid=${uid}`, "--clear-groups"];
const mayBeUser = spawnSync("setpriv", [...as(USER), process.execPath, MOORAGE, "--version"]).status === 0;

/** Gives the sandbox to an ordinary user, with a `become-other` that changes user as `sudo` does. */
async function handOver(box: Sandbox) {
  await box.run("chown", ["-R", `${USER}:${USER}`, box.root]);
  const becomeOther = join(box.root, "bin/become-other");
  copyFileSync(onPath("setpriv"), becomeOther);
  chownSync(becomeOther, OTHER, USER);
  chmodSync(becomeOther, 0o4750);
  const run = async (...argv: string[]) => (await box.run("setpriv", [...as(USER), ...argv])).stdout;
  return {
    json: async (...args: string[]) => JSON.parse(await run(process.execPath, MOORAGE, "--json", ...args)),
    tmux: (...args: string[]) => run("tmux", "-L", "node-terminal", ...args),
  };
}

describeWith(["tmux"], "as an ordinary user", () => {
  test("another user's member is measured and named as a survivor, and an outsider is left out", async ({
    box,
    skip,
  }) => {
    skip(!mayBeUser, "changing user needs Linux, root, and a checkout that others can read");
    const hog = box.hog(50);
    const { json, tmux } = await handOver(box);
    const theirs = `trap '' HUP; echo $$ >theirs; exec become-other --reuid=${OTHER} sleep 600`;
    const script = `sh -c "$0" & echo $$ >mine; exec ${hog}`;
    const { name } = await json("new", "--", "sh", "-c", script, theirs);
    const [mine, other] = [await box.pidFrom("mine"), await box.pidFrom("theirs")];
    await until(async () => (await tmux("capture-pane", "-p")).includes("holding"));
    await until(async () =>
      (await box.run("ps", ["-o", "ruid=", "-p", `${other}`])).stdout.includes(`${OTHER}`),
    );
    const [MOORAGE_RUN, TMUX] = (await tmux("display", "-p", "#{@moorage-run} #{socket_path},#{pid},0"))
      .trim()
      .split(" ");
    const outsider = box.spawn("sleep", ["600"], { MOORAGE_RUN, TMUX }).pid;

    const { sessions, strays, warnings } = await json("ls");
    expect([strays, warnings]).toEqual([[], []]);
    const memoryOf = (pid: number) => sessions[0].processes.find((each) => each.pid === pid)?.memoryBytes;
    expect(memoryOf(mine)).toBeGreaterThan(50 * MB);
    expect(memoryOf(other)).toBeGreaterThan(0);
    expect(memoryOf(outsider)).toBeUndefined();

    expect(await json("kill", name, "--yes")).toMatchObject({
      ok: true,
      survivors: [{ pid: other, why: expect.stringContaining("another user") }],
    });
    expect([mine, other, outsider].map(isRunning)).toEqual([false, true, true]);
  });
});
