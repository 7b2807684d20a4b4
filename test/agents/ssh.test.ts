import { once } from "node:events";
import { expect } from "vitest";
import { supervise } from "../support/client.ts";
import { test } from "../support/fixture.ts";
import { isRunning, until } from "../support/sandbox.ts";
import { REMOTE, startSshd } from "../support/sshd.ts";
import { secondLaptop } from "../support/two-laptops.ts";
import { AGENTS, AgentTerminal, FRAME, prepareRigHome, sleepWhenIdle } from "./rig.ts";

const FINISHED = { ok: true, sessions: [expect.objectContaining({ outcome: "finished" })] };

// Pi asks for no permission. The matrix has it over SSH.
test.for(AGENTS.filter((agent) => agent !== "pi"))(
  "%s over SSH is found, needs you while off screen, and is slept and woken",
  async (agent, { box }) => {
    const { far, machine } = await startSshd(box);
    const folder = await prepareRigHome(far);
    const window = await supervise(box);
    await window.call("machine.find", { destination: "far" });
    const frame = { x: 0, y: 0, width: 1100, height: 1000 };
    const { name } = await window.call("node.create", { place: { machine, folder }, agent, frame });
    const terminal = new AgentTerminal(far, agent, name, REMOTE);
    const status = () => window.status(name);

    await terminal.prompt("MOCK_PLAIN", /mock-plain-done/);
    await expect.poll(status).toMatchObject({ agent: { name: agent }, turn: "idle", watched: false });
    await terminal.askPermission();
    await expect.poll(status).toMatchObject({ turn: "needs-you", unread: { kind: "needs-you" } });
    const onFar = (command: string, ...words: string[]) => box.json(command, "--host", "far", ...words);
    expect(await onFar("send", name, "MOCK_ECHO", "next")).toMatchObject({ queued: true });
    expect((await onFar("read", name)).question).toContain("touch mock-shell-ran");
    expect(await onFar("answer", name, "allow")).toMatchObject({ ok: true });
    expect(await onFar("wait", name)).toEqual(FINISHED);
    expect(await onFar("read", name)).toMatchObject({ reply: "mock-echo next" });
    await expect.poll(status).toMatchObject({ turn: "idle", agent: { conversation: expect.any(String) } });

    const { pid, conversation } = status().agent;
    // Forced, since the command that was allowed has left a job behind.
    expect(await box.json("sleep", name, "--host", "far", "--force")).toMatchObject({
      ok: true,
      survivors: [],
    });
    expect([isRunning(pid), await far.sessionNames(REMOTE)]).toEqual([false, []]);
    expect((await box.json("wake", name, "--host", "far")).ok).toBe(true);
    await terminal.resumed();
    await terminal.ready();
    await expect.poll(status).toMatchObject({ turn: "idle", agent: { conversation } });

    expect((await box.json("send", name, "MOCK_COUNT\nin two lines", "--host", "far")).ok).toBe(true);
    expect(Number((await terminal.shows(/mock-earlier-turns=(\d+)\./))[1])).toBeGreaterThanOrEqual(2);

    const second = await onFar("new", "--cwd", folder, "--prompt", "MOCK_ECHO from afar", "--", agent);
    expect(await onFar("wait", second.name)).toEqual(FINISHED);
    expect(await onFar("read", second.name)).toMatchObject({ reply: "mock-echo from afar" });
  },
);

test.for(AGENTS.filter((agent) => agent === "claude" || agent === "codex"))(
  "%s over SSH is unread if it finished while we were away, and runs once when two laptops wake it",
  async (agent, { box }) => {
    const remote = await startSshd(box);
    const { far, machine, wire } = remote;
    const folder = await prepareRigHome(far);
    const first = await supervise(box);
    await first.call("machine.find", { destination: "far" });
    const { name, nodeId } = await first.call("node.create", {
      place: { machine, folder },
      agent,
      frame: FRAME,
    });
    const terminal = new AgentTerminal(far, agent, name, REMOTE);
    const quit = ({ child }: typeof first) => child.kill("SIGTERM") && once(child, "exit");
    const unread = { turn: "idle", unread: { kind: "finished" } };

    await terminal.prompt("MOCK_SLOW", /tick 1/);
    await expect.poll(() => first.status(name)).toMatchObject({ turn: "working", unread: null });
    await quit(first);
    await terminal.shows(/mock-slow-done/);
    const second = await supervise(box);
    await expect
      .poll(() => second.status(name))
      .toMatchObject({ ...unread, gist: expect.stringContaining("tick") });
    await second.call("window.report", { focused: true, readable: [nodeId] });
    await expect.poll(() => second.status(name).unread).toBeNull();
    await quit(second);
    await terminal.prompt("MOCK_PLAIN", /mock-plain-done/);
    const one = await supervise(box);
    await expect.poll(() => one.status(name)).toMatchObject({ ...unread, gist: "mock-plain-done" });

    const id = one.status(name).conversation;
    await sleepWhenIdle(one, name);
    const two = await supervise(secondLaptop(box, remote));
    await two.call("machine.find", { destination: "far" });
    const { projectId } = await two.call("project.create", { machine, folder });
    const twin = (await two.call("conversation.resume", { agent, id, projectId })).nodeId;
    await two.call("node.wake", { nodeId: twin });
    await until(() => two.status(two.node(twin).session.name)?.turn === "idle");
    await sleepWhenIdle(two, two.node(twin).session.name);

    wire.latencyMs = 30;
    const wakes = await Promise.all([
      one.client.call("node.wake", { nodeId }),
      two.client.call("node.wake", { nodeId: twin }),
    ]);
    expect(wakes.filter(({ ok }) => !ok)).toEqual([
      { ok: false, reason: expect.stringMatching(/That conversation (is open|was opened)/) },
    ]);
    expect(await far.sessionNames(REMOTE)).toHaveLength(1);
    expect([one.node(nodeId).state, two.node(twin).state]).toEqual(
      wakes.map(({ ok }) => (ok ? "live" : "asleep")),
    );
  },
);
