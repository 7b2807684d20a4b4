import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import fc from "fast-check";
import { expect } from "vitest";
import { VIEWED_OPERATIONS } from "../../src/core/supervisor/viewing/operations.ts";
import { VIEWED_TOPICS } from "../../src/core/supervisor/viewing/topics.ts";
import { Client } from "../../src/protocol/client.ts";
import { operations } from "../../src/protocol/operations.ts";
import { topics } from "../../src/protocol/topics.ts";
import { VERSION } from "../../src/protocol/version.ts";
import { connect, query, supervise, untilSealed } from "../support/client.ts";
import { test } from "../support/fixture.ts";
import { inputsFor } from "../support/inputs.ts";
import { describeWith } from "../support/programs.ts";
import { connectRelay, startRelayHost } from "../support/relay.ts";
import { isRunning, MOORAGE, Sandbox, until } from "../support/sandbox.ts";
import { startSshd } from "../support/sshd.ts";
import { installStandIns, ready, tell } from "../support/stand-ins.ts";

const OF_A_PROJECT = [
  "machine.list",
  "machine.status",
  "node.screen",
  "project.list",
  "prompt.list",
  "prompt.text",
  "session.find",
  "turn.read",
  "window.attach",
];
const OF_THE_MACHINE = [
  "budget.read",
  "machine.history",
  "machine.memory",
  "machine.sweep",
  "process.cpu",
  "profile.log",
];
const TOPICS = ["machines", "prompts", "sessions", "tokens", "workspace"];

test("every operation and every topic has been decided for a viewer", () => {
  expect(Object.keys(VIEWED_OPERATIONS).sort()).toEqual(Object.keys(operations).sort());
  expect(Object.keys(VIEWED_TOPICS).sort()).toEqual(Object.keys(topics).sort());
});

/** Plain ssh with a shared key, so that nothing on the guest's side holds back what is sent or what comes. */
function overPlainSsh(box: Sandbox, alias: string, command = "moorage relay", hello = {}) {
  const ssh = box.spawn("ssh", ["-F", box.env.MOORAGE_SSH_CONFIG, "-T", alias, command]);
  const heard: string[] = [];
  const pings = setInterval(() => ssh.stdin.write("\n"), 1000);
  ssh.stdin.on("error", () => {});
  ssh.on("close", () => clearInterval(pings));
  const send = (message: object) => ssh.stdin.write(`${JSON.stringify(message)}\n`);
  const client = new Client(
    {
      send: (text) => send(text.includes('"hello"') ? { ...JSON.parse(text), ...hello } : JSON.parse(text)),
      close: () => ssh.stdin.end(),
      listen(listener) {
        createInterface(ssh.stdout).on("line", (line) => {
          if (!line.startsWith("{")) return;
          heard.push(line);
          listener.message(line);
        });
        ssh.on("close", listener.close);
      },
    },
    "window",
  );
  return { client, heard, send };
}

/** Two projects, each with an agent that asks and has a prompt waiting, and one that sleeps. */
async function twoProjects(box: Sandbox) {
  const far = new Sandbox();
  box.onDispose(() => far.dispose());
  const beyond = await startSshd(far, { alias: "hidden-machine" });
  const host = await startRelayHost(box, { far });
  installStandIns(far);
  const owner = await host.owner();
  async function furnish(word: string) {
    const folder = join(far.write(`${word}-folder/${word}-file`, `${word}-text`), "..");
    const { projectId } = await owner.call("project.create", {
      machine: "local",
      folder,
      name: `${word}-name`,
    });
    const nodes = [];
    for (const fate of ["asks", "sleeps"]) {
      const made = await owner.call("node.create", {
        place: { projectId },
        title: `${word}-${fate}`,
        command: ["claude"],
      });
      const conversation = await ready(far, made.name);
      await tell(far, made.name, [`${word}-prompt`]);
      await until(() => owner.status(made.name).turn === "working");
      await tell(far, made.name, [fate === "asks" ? "ask" : "done"]);
      await until(() => owner.status(made.name).unread);
      nodes.push({ ...made, conversation, session: owner.node(made.nodeId).session });
    }
    const [asker, sleeper] = nodes;
    await untilSealed(far, asker.name);
    await owner.call("session.sleep", { session: sleeper.session, force: true });
    const promptId = `${word}-id`;
    await owner.call("prompt.send", {
      session: asker.session,
      nodeId: asker.nodeId,
      id: promptId,
      text: `${word}-waiting`,
    });
    return { projectId, folder, nodes, promptId };
  }
  const [open, hidden] = [await furnish("open"), await furnish("hidden")];
  await owner.call("machine.find", { destination: beyond.alias });
  await owner.call("project.create", { machine: beyond.machine, folder: "~", name: "hidden-beyond" });
  await far.orphan("nt-hidden-orphan-ended");
  await far.json("kill", "nt-hidden-orphan-ended", "--yes");
  await far.orphan("nt-hidden-orphan", "echo hidden-orphan; exec cat");
  await owner.call("project.update", { projectId: hidden.projectId, active: true });
  return { ...host, owner, open, hidden };
}

async function argumentsOf({ owner }, { projectId, folder, nodes, promptId }) {
  const ids = nodes.map(({ nodeId }) => nodeId);
  const refs = nodes.map(({ session }) => session);
  const processes = (await owner.sweep()).sessions
    .filter(({ nodeId }) => ids.includes(nodeId))
    .flatMap((session) => session.processes.map(({ boot, pid, start }) => ({ boot, pid, start })));
  return {
    ...{
      machine: owner.seen.machines.map(({ id }) => id),
      destination: ["far"],
      agent: ["claude"],
      key: ["unnamed"],
    },
    ...{ folder: [folder], path: [`${folder}/`, folder], paths: [folder], text: ["hidden", "open"] },
    ...{ projectId: [projectId], activeProjectId: [projectId], nodeId: ids, nodeIds: ids, readable: ids },
    ...{
      session: refs,
      sessions: refs,
      confirmed: refs,
      process: processes,
      processes,
      pid: processes.map(({ pid }) => pid),
    },
    ...{ id: [promptId], questionId: [promptId], from: ["0".repeat(40)] },
    name: [...refs.map(({ name }) => name), ...nodes.map(({ nodeId }) => owner.node(nodeId).title)],
  };
}

/** All that a viewer might change, read from outside. */
async function stateOf({ far, owner }) {
  const rows = ["projects", "nodes", "prompts", "events", "machines", "worktrees", "ended_conversations"].map(
    (table) => query(far, `SELECT * FROM ${table}`),
  );
  const marks = query(
    far,
    "SELECT node_id, json_extract(marks, '$.unread', '$.question', '$.visits', '$.cut', '$.senders') FROM marks ORDER BY 1",
  );
  const meta = query(
    far,
    "SELECT * FROM meta WHERE key IN ('relays', 'cut-off', 'last-active-project', 'first-start') OR key LIKE 'dismissed%'",
  );
  const format =
    "#{session_name} #{session_attached} #{session_activity} #{window_width}x#{window_height} #{pane_pid} #{pane_in_mode}";
  const panes = (await far.tmux("node-terminal", "list-panes", "-a", "-F", format)).stdout;
  const screens = await Promise.all((await far.sessionNames()).map((name) => far.screen(name)));
  const { sessions } = await owner.call("machine.status", { machine: "local" });
  const statuses = sessions.map(({ name, unread, watched, lastActiveAt, asleep, turn }) => [
    name,
    unread,
    watched,
    lastActiveAt,
    asleep,
    turn,
  ]);
  const files = (
    await far.run("find", [far.home, join(far.profile, "settings.json"), "-type", "f", "-size", "+0"])
  ).stdout;
  return { rows, marks, meta, panes, screens, statuses, files };
}

/** Calls every operation with each set of arguments, and gives the names of those that ever succeeded. */
async function walk(client: Client, sets: object[]): Promise<string[]> {
  const succeeded = new Set<string>();
  for (const [name, { input: schema }] of Object.entries(operations))
    for (const [seed, known] of sets.entries()) {
      const inputs = fc
        .sample(fc.noBias(inputsFor(schema, known)), { seed, numRuns: 40 })
        .filter((input) => schema.safeParse(input).success);
      expect(inputs, name).not.toEqual([]);
      const replies = await Promise.all(inputs.slice(0, 12).map((input) => client.call(name, input)));
      if (replies.some(({ ok }) => ok)) succeeded.add(name);
    }
  return [...succeeded].sort();
}

describeWith(["tmux", "sshd"], "a viewer", () => {
  test("changes nothing, and hears no word of another project, whatever it calls or subscribes to", async ({
    box,
  }) => {
    const host = await twoProjects(box);
    const { far, owner, open, hidden, share } = host;
    await share("one", "--view", "--project", "open-name");
    await share("all", "--view");
    const [ours, theirs] = [await argumentsOf(host, open), await argumentsOf(host, hidden)];
    const sets = [theirs, ours, { ...theirs, nodeId: ours.nodeId }, { ...ours, nodeId: theirs.nodeId }];
    const before = await stateOf(host);

    async function watchAndTry(alias: string, kind: string) {
      // The scope comes from the key's own line, whatever is asked for.
      const pass = { pid: 1, view: false };
      const viewer = overPlainSsh(box, alias, "moorage relay --view --project hidden-name", { pass, kind });
      const { client, send } = viewer;
      const { access } = await client.ready;
      send({ type: "hello", version: VERSION.protocol, release: VERSION.release, kind: "window", pass });
      send({ type: "carry", destination: "far" });
      const told = new Set();
      for (const topic of Object.keys(topics)) client.subscribe(topic, () => told.add(topic));
      const shown = [];
      for (const { nodeId } of [...open.nodes, ...hidden.nodes]) {
        let output = "";
        const stream = client.attach(
          nodeId,
          { cols: 33, rows: 7 },
          {
            output(data, parsed) {
              output += data;
              parsed();
            },
            closed() {},
          },
        );
        for (const keys of ["\x1b[<64;1;1M", "\x1b[I", "typed\r"]) stream.write(keys);
        stream.resize(20, 5);
        if ((await stream.attached).ok)
          shown.push(await until(() => /(open|hidden)-prompt/.exec(output)?.[0]));
      }
      const succeeded = await walk(client, sets);
      return { ...viewer, found: { access, shown, succeeded, told: [...told].sort() } };
    }

    const [one, all] = [await watchAndTry("one", "window"), await watchAndTry("all", "command")];
    expect(one.found).toEqual({
      access: "project",
      shown: ["open-prompt"],
      succeeded: OF_A_PROJECT,
      told: TOPICS,
    });
    expect(all.found).toEqual({
      access: "view",
      shown: ["open-prompt", "hidden-prompt"],
      succeeded: [...OF_A_PROJECT, ...OF_THE_MACHINE].sort(),
      told: ["budgets", ...TOPICS, "memory"].sort(),
    });
    expect(await stateOf(host)).toEqual(before);
    expect(theirs.processes.filter(({ pid }) => !isRunning(pid))).toEqual([]);

    // What happens over there later is not told either.
    await owner.call("node.rename", { nodeId: hidden.nodes[0].nodeId, title: "hidden-renamed" });
    await owner.call("node.rename", { nodeId: open.nodes[0].nodeId, title: "open-renamed" });
    await until(() => one.heard.join().includes("open-renamed"));
    const words = [
      "hidden",
      hidden.projectId,
      ...hidden.nodes.flatMap((node) => [node.nodeId, node.conversation, node.session.run]),
    ];
    // A name that it asked for itself comes back in the refusal.
    const said = one.heard.join("\n").replace(/There is no such session: [^"]*/g, "");
    expect(words.filter((word) => said.includes(word))).toEqual([]);
    expect(words.filter((word) => !all.heard.join().includes(word))).toEqual([]);
    expect(all.heard.join()).not.toMatch(/hidden-orphan|hidden-text/);
    expect(said).toContain("open-waiting");
    expect(readFileSync(join(hidden.folder, "hidden-file"), "utf8")).toBe("hidden-text");
    expect(await far.sessionNames()).toHaveLength(3);
  }, 120_000);

  test("is not told for whom a node made room, and keeps none from sleeping", async ({ box }) => {
    const { far, share } = await startRelayHost(box);
    installStandIns(far);
    far.write("profile/settings.json", '{ "budget": { "memory": "1M" } }');
    const start = (word: string) =>
      far.json(
        "new",
        "--cwd",
        join(far.write(`${word}/file`, ""), ".."),
        "--title",
        word,
        "--prompt",
        "quickly",
        "--",
        "claude",
      );
    const { name } = await start("open");
    await far.json("wait", name);
    await share("one", "--view", "--project", "open");
    const { client, heard } = overPlainSsh(box, "one");
    client.subscribe("workspace", () => {});
    const { nodeId } = await client.call("session.find", { machine: "local", name });
    let why = null;
    const listener = {
      output: (_data, parsed) => parsed(),
      closed: (cause) => {
        why = cause;
      },
    };
    expect(await client.attach(nodeId, { cols: 80, rows: 24 }, listener).attached).toEqual({ ok: true });
    await client.call("window.report", { visible: true, focused: true, readable: [nodeId] });

    await far.json("wait", (await start("hidden")).name);
    expect(await until(() => why)).toBe("gone");
    expect((await far.json("log")).events[0]).toMatchObject({
      action: "sleep",
      reason: expect.stringContaining("hidden"),
    });
    await until(() => heard.join().includes('"state":"asleep"'));

    // Nor for whom a prompt waits, or whose agent started a node.
    const owner = await connect(far);
    const { name: other, ref } = owner.seen.sessions.find(({ title }) => title === "hidden");
    await tell(far, other, ["slowly"]);
    await until(() => owner.status(other).turn === "working");
    await far.json("send", name, "next");
    const env = { MOORAGE_RUN: ref.run, CLAUDECODE: "1" };
    await far.run(process.execPath, [MOORAGE, "new", "--cwd", join(far.root, "open")], { env });
    await until(
      () => owner.seen.sessions.some(({ parent }) => parent === other) && owner.seen.prompts[0]?.place,
    );
    expect((await client.call("machine.status", { machine: "local" })).sessions).toHaveLength(2);
    expect((await client.call("prompt.list", {})).prompts).toMatchObject([{ reason: null, place: null }]);
    expect(heard.join()).not.toMatch(new RegExp(`hidden|${other}`));
  });

  test("that is slow gets the newest screen and no backlog, and is cut off at once and for good", async ({
    box,
  }) => {
    const { far, share, owner, daemon } = await startRelayHost(box);
    const there = await owner();
    const node = await there.newNode();
    const { key } = await share("eye", "--view");
    await supervise(box);
    const viewer = await connectRelay(box, "eye", far);
    const view = { pictures: [], owed: [], sizes: [] };
    viewer.client.attach(
      node.id,
      { cols: 10, rows: 3 },
      {
        output(data, parsed) {
          view.pictures.push(data);
          view.owed.push(parsed);
        },
        sized: ({ cols, rows }) => view.sizes.push(`${cols}x${rows}`),
        closed() {},
      },
    );
    await until(() => view.pictures.length === 1);
    const typing = await there.view(node.id, { cols: 101, rows: 31 });
    typing.write("seq 300000; echo over$((1 + 1))\r");
    await until(async () => (await far.screen(node.session.name)).includes("over2"));
    expect(view.pictures).toHaveLength(1);
    await until(() => view.owed.pop()?.() ?? view.pictures.at(-1).includes("over2"));
    expect([view.sizes.at(-1), view.pictures.length < 5]).toEqual(["101x31", true]);

    expect((await far.json("guests")).connected).toMatchObject([
      { key, name: "eye", from: "127.0.0.1", access: "view" },
    ]);
    await there.call("guest.cutOff", { key });
    expect((await viewer.client.closed).refusal).toContain("cut this key off");
    await far.json("daemon", "restart");
    expect(isRunning(daemon.pid)).toBe(false);
    expect((await box.json("status", "--relay", "eye")).reason).toContain("cut this key off");
    expect((await far.json("share", "--key", join(box.root, "eye-key.pub"), "--view")).warnings).toEqual([
      expect.stringContaining("is cut off"),
    ]);
    await box.json("guests", "--relay", "far", "--admit", "eye");
    expect((await box.json("status", "--relay", "eye")).sessions).toHaveLength(1);
  });
});
