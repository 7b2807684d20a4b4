import { once } from "node:events";
import { appendFileSync, existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { supervise } from "../support/client.ts";
import { test } from "../support/fixture.ts";
import { describeWith } from "../support/programs.ts";
import { type Sandbox, until } from "../support/sandbox.ts";
import { newRemoteNode, REMOTE, startSshd } from "../support/sshd.ts";
import { installStandIns, ready, tell } from "../support/stand-ins.ts";
import { secondLaptop } from "../support/two-laptops.ts";

/** Two laptops with a project on one machine. The first has a sleeping node with a conversation. */
async function startTwo(box: Sandbox) {
  const remote = await startSshd(box);
  const { far, machine } = remote;
  installStandIns(far);
  const [one, two] = await Promise.all([supervise(box), supervise(secondLaptop(box, remote))]);
  const node = await newRemoteNode(one, remote, { command: ["claude"] });
  const id = await ready(far, node.session.name, 1, REMOTE);
  await tell(far, node.session.name, ["hello", "done"], REMOTE);
  const sleep = (window: typeof one, nodeId: string) =>
    window.call("session.sleep", { session: window.node(nodeId).session });
  await sleep(one, node.id);
  await two.call("machine.find", { destination: "far" });
  const { projectId } = await two.call("project.create", { machine, folder: far.home });
  const copies = () =>
    far
      .pids()
      .filter(
        (pid) =>
          existsSync(`/proc/${pid}`) &&
          readFileSync(`/proc/${pid}/cmdline`, "utf8").includes(`--resume\0${id}`),
      );
  return { ...remote, one, two, node, id, sleep, copies, resumed: { agent: "claude", id, projectId } };
}

const REFUSED = { ok: false, reason: expect.stringMatching(/That conversation (is open|was opened)/) };

describeWith(["tmux", "sshd"], "a far conversation that two laptops know", () => {
  test("runs once when both wake it in the same instant, and the other node sleeps on", async ({ box }) => {
    const { far, wire, one, two, node, id, sleep, copies, resumed } = await startTwo(box);
    const { nodeId } = await two.call("conversation.resume", resumed);
    await until(() => two.status(two.node(nodeId).session.name)?.turn === "idle");
    await sleep(two, nodeId);
    const sides = [
      { window: one, nodeId: node.id },
      { window: two, nodeId },
    ];
    // Both have then looked before either starts.
    wire.latencyMs = 30;
    for (let round = 0; round < 2; round++) {
      const wakes = await Promise.all(
        sides.map(({ window, nodeId }) => window.client.call("node.wake", { nodeId })),
      );
      expect(wakes.filter(({ ok }) => !ok)).toEqual([REFUSED]);
      const [winner, loser] = wakes[0].ok ? sides : sides.toReversed();
      expect(copies()).toHaveLength(1);
      expect(await far.sessionNames(REMOTE)).toEqual([winner.window.node(winner.nodeId).session.name]);
      expect(loser.window.node(loser.nodeId)).toMatchObject({ state: "asleep", conversation: { id } });
      expect((await loser.window.call("node.screen", { nodeId: loser.nodeId, lines: 50 })).text).toContain(
        `ready ${id}`,
      );
      await sleep(winner.window, winner.nodeId);
    }
  });

  test("runs once when one resumes it as ended and the other as stored", async ({ box }) => {
    const { far, wire, one, two, node, copies, resumed } = await startTwo(box);
    await one.call("session.end", { session: one.node(node.id).session });
    await two.call("conversation.list", { projectId: resumed.projectId });
    wire.latencyMs = 30;
    const replies = await Promise.all([
      one.client.call("conversation.resume", { ...resumed, projectId: node.projectId }),
      two.client.call("conversation.resume", resumed),
    ]);
    expect(replies.filter(({ ok }) => !ok)).toEqual([REFUSED]);
    await until(() => copies().length === 1);
    expect(await far.sessionNames(REMOTE)).toHaveLength(1);
    expect([one, two].map(({ seen }) => seen.workspace.nodes.length)).toEqual(
      replies.map(({ ok }) => Number(ok)),
    );
  });

  test("is held by a start whose laptop has crashed only while that start lives", async ({ box }) => {
    const { far, one, two, node, id, resumed } = await startTwo(box);
    const { name } = node.session;
    const gate = far.write("gate", "");
    appendFileSync(
      join(far.home, ".bash_profile"),
      `[ -z "$MOORAGE_RUN" ] || while [ -e ${gate} ]; do echo held; sleep 0.1; done\n`,
    );
    void one.client.call("node.wake", { nodeId: node.id });
    await until(async () => (await far.screen(name, REMOTE)).includes("held"));
    one.child.kill("SIGKILL");
    await once(one.child, "exit");
    expect(await two.client.call("conversation.resume", resumed)).toEqual({
      ok: false,
      reason: expect.stringContaining(name),
    });

    rmSync(gate);
    await ready(far, name, 1, REMOTE);
    await tell(far, name, ["clear"], REMOTE);
    const { nodeId } = await two.call("conversation.resume", resumed);
    const second = two.node(nodeId).session.name;
    expect(await ready(far, second, 1, REMOTE)).toBe(id);

    await far.tmux(REMOTE, "kill-server");
    await until(() => two.node(nodeId).state === "asleep");
    await two.call("node.wake", { nodeId });
    expect(await ready(far, second, 1, REMOTE)).toBe(id);
  });
});
