import { expect } from "vitest";
import { superviseHere } from "../support/client.ts";
import { test } from "../support/fixture.ts";
import { describeWith } from "../support/programs.ts";
import { until } from "../support/sandbox.ts";
import { newRemoteNode, REMOTE, startSshd } from "../support/sshd.ts";

const logOf = async ({ call }) =>
  (await call("profile.log", { limit: 9 })).events.map(({ action, title }) => `${action} ${title}`);

describeWith(["tmux"], "the history and the log", () => {
  test("keep the last title of a quiet session that was renamed and then ended", async ({ box }) => {
    const { call, clock, newNode } = await superviseHere(box);
    const { id: nodeId, session } = await newNode({ title: "old" });
    await clock.advance(1000);
    await call("node.rename", { nodeId, title: "new" });
    await clock.advance(15_000);
    await call("session.end", { session });
    expect((await call("machine.history", { machine: "local", since: 0 })).sessions).toMatchObject([
      { title: "new" },
    ]);
  });

  test("have a shell's exit once, however often Moorage starts", async ({ box }) => {
    const first = await superviseHere(box);
    const { session } = await first.newNode({ title: "api" });
    await box.type(session.name, "exit 3");
    await expect.poll(() => logOf(first)).toEqual(["exit api"]);
    await first.stop();
    expect((await box.moorage("ls")).stdout).toMatch(new RegExp(`${session.name} +exited `));
    expect(await logOf(await superviseHere(box))).toEqual(["exit api"]);
  });
});

describeWith(["tmux", "sshd"], "the log", () => {
  test("has a remote session that died while Moorage was off", async ({ box }) => {
    const remote = await startSshd(box);
    const first = await superviseHere(box);
    const { id } = await newRemoteNode(first, remote, { title: "api" });
    await first.stop();
    await remote.far.tmux(REMOTE, "kill-server");
    const next = await superviseHere(box);
    await until(() => next.node(id).state === "asleep");
    expect(await logOf(next)).toEqual(["lost api"]);
  });
});
