import fc from "fast-check";
import { expect } from "vitest";
import { operations } from "../../src/protocol/operations.ts";
import { superviseHere } from "../support/client.ts";
import { test } from "../support/fixture.ts";
import { inputsFor } from "../support/inputs.ts";
import { describeWith } from "../support/programs.ts";
import { isRunning } from "../support/sandbox.ts";
import { runs } from "../unit/fuzz/fuzz.ts";

/** What JavaScript and SQLite say when the code is at fault, and not the request. */
const CRASH =
  /Cannot read prop|is not a function|is not iterable|is not defined|Invalid array|constraint failed|must be of type|SQLITE_/;

describeWith(["tmux"], "operations, in any order and with any input of the right shape", () => {
  test("each answers as it declares or refuses in words, and what is not ours lives on", {
    timeout: 300_000,
  }, async ({ box }) => {
    // Whatever is typed or started is only swallowed, and no ssh goes anywhere.
    box.env.SHELL = box.program(
      "shell",
      'case $* in *MOORAGE_PROBE*) exec /bin/sh "$@";; esac; exec cat >/dev/null',
    );
    box.program("ssh", 'echo "There is no network here." >&2; exit 255');
    box.program("code", "exit 0");
    await box.orphan("bystander", "exec cat");
    const bystander = Number(await box.format("bystander", "#{pane_pid}"));
    // No relay can be added without ssh, so some are there from before.
    const earlier = await superviseHere(box);
    const relays = [..."abcdefgh"]
      .map((user) => `${user}@localhost`)
      .map((destination) => ({
        destination,
        machine: destination,
        label: destination,
        seenAt: 0,
        projects: [],
        shown: {},
      }));
    earlier.core.layout.setMeta("relays", JSON.stringify(relays));
    earlier.stop();
    const { client, core, call, sweep } = await superviseHere(box);

    async function knownValues() {
      if (!(await box.sessionNames()).includes("nt-orphan")) await box.orphan("nt-orphan", "exec cat");
      const place = { machine: "local", folder: box.home };
      while (core.layout.nodes().length < 3) await call("node.create", { place });
      const [nodes, { sessions }] = [core.layout.nodes(), await sweep()];
      const refs = [...nodes.map(({ session }) => session), ...sessions.map(({ ref }) => ref)];
      const processes = [
        ...sessions.flatMap((session) => session.processes ?? []),
        ...(await core.machines.local.machine.identify([bystander])),
      ];
      const ids = nodes.map(({ id }) => id);
      return {
        machine: ["local"],
        folder: [box.home, "~"],
        path: ["~/"],
        from: ["0".repeat(40)],
        agent: ["claude", "codex"],
        id: ["an-id"],
        questionId: ["an-id"],
        destination: ["localhost", ...core.relays.all().map(({ destination }) => destination)],
        projectId: core.layout.projects().map(({ id }) => id),
        activeProjectId: core.layout.projects().map(({ id }) => id),
        placeOf: core.layout.projects().map(({ id }) => id),
        nodeId: ids,
        nodeIds: ids,
        session: refs,
        sessions: refs,
        confirmed: refs,
        process: processes,
        processes,
        spare: processes,
      };
    }

    /** A node that waits for room, behind a start that has been promised all of it. */
    async function queued(name: string) {
      const [handle, [project]] = [core.machines.local, core.layout.projects()];
      await call("profile.setSetting", { name: "budget.memory", value: "1M" });
      core.startups.hold(handle, { nodeId: "ahead", title: "ahead", projectId: project.id, kind: "claude" });
      const wanted = { folder: box.home, command: ["claude"] };
      const { node } = await core.starts.create(project, wanted, { way: "newcomer" });
      if (name === "prompt.first")
        core.prompts.save({ id: node.id, nodeId: node.id, text: "x", state: "queued" });
      return { nodeId: [node.id], id: [node.id] };
    }

    const { seed, numRuns: rounds } = runs(6);
    const counts = { sent: 0, valid: 0 };
    const [reached, succeeded] = [new Set(), new Set()];
    for (let round = 0; round < rounds; round++) {
      const names = Object.keys(operations);
      const [order] = fc.sample(fc.shuffledSubarray(names, { minLength: names.length }), {
        seed: seed + round,
        numRuns: 1,
      });
      for (const name of order) {
        const known = await knownValues();
        // The self-test takes ten seconds and has suites of its own, so it is only asked about other machines.
        if (name === "doctor.selfTest") known.machine = ["elsewhere"];
        if (name === "node.create") known.id = ["0123abcd", ...known.nodeId];
        if (/^budget\.(move|admit|withdraw)$|^prompt\.first$/.test(name))
          Object.assign(known, await queued(name));
        if (name === "session.find") known.name = known.session.map((ref) => ref.name);
        if (name === "session.adopt") known.session = known.session.filter((ref) => ref.name === "nt-orphan");
        if (name === "process.find") known.pid = known.process.map(({ pid }) => pid);
        if (name === "file.read") Object.assign(known, { path: [box.write("a-file", "text")], offset: [0] });
        if (name === "file.send") Object.assign(known, { name: ["a-file"], size: [4] });
        if (name === "prompt.send") known.text = ["hello"];
        if (name === "node.history") {
          const { nodeId, name } = await call("node.create", {
            place: { machine: "local", folder: box.home },
            force: true,
          });
          Object.assign(known, { nodeId: [nodeId], paneId: [await box.format(name, "#{pane_id}")] });
        }
        if (name === "turn.wait")
          known.sessions = known.session.map((session) => ({ session, nodeId: null }));
        const { input: schema, output } = operations[name];
        const inputs = fc.sample(fc.noBias(inputsFor(schema, known)), {
          seed: seed + counts.sent++,
          numRuns: round === rounds - 1 && !reached.has(name) ? 30 : 1,
        });
        const input = inputs.find((each) => schema.safeParse(each).success) ?? inputs[0];
        // These go on until they are stopped.
        const signal = /^turn\.wait|follow$/.test(name) ? AbortSignal.timeout(500) : undefined;
        const reply = await client.call(name, input, { signal });
        core.startups.release("ahead");
        const what = `${name} ${JSON.stringify(input)}: ${reply.reason}`;
        if (reply.ok) expect(output.safeParse(reply).error, what).toBeUndefined();
        else expect([reply.reason.length > 10, CRASH.test(reply.reason)], what).toEqual([true, false]);
        if (!schema.safeParse(input).success) continue;
        counts.valid++;
        reached.add(name);
        if (reply.ok) succeeded.add(name);
      }
    }
    expect(counts.valid / counts.sent).toBeGreaterThan(0.8);
    expect([...reached].sort()).toEqual(Object.keys(operations).sort());
    expect(succeeded.size / reached.size).toBeGreaterThan(0.75);
    expect(isRunning(bystander)).toBe(true);
  });
});
