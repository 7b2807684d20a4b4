import { readFileSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { describe, expect } from "vitest";
import { test as bare } from "../support/fixture.ts";
import {
  enterLine,
  expectShellWorks,
  importKilledAt,
  kernelBytes,
  type OwnTerminal,
  ownTmuxSession,
  plainTerminal,
} from "../support/outside.ts";
import { isRunning, type Sandbox, until } from "../support/sandbox.ts";
import { test } from "./fixture.ts";
import { pidOf } from "./processes.ts";
import { AGENTS, type AgentName, AgentTerminal, prepareRigHome } from "./rig.ts";
import { furnishShells, SHELL_PROMPT, SHELLS } from "./shells.ts";

const FLAGS: Record<AgentName, string[]> = {
  claude: ["--disallowedTools", "WebFetch"],
  codex: ["--no-daemon", "--add-dir", "/opt"],
  gemini: ["--allowed-mcp-server-names", "rig"],
  opencode: ["-m", "mock/mock"],
  copilot: ["--deny-tool", "write"],
  qwen: ["--exclude-tools", "web_fetch"],
  // It overwrites its arguments.
  pi: [],
};

const PLACES = {
  "a plain terminal": async (box: Sandbox, shell: string) => plainTerminal(box, shell),
  "the user's own tmux": (box: Sandbox, shell: string) => ownTmuxSession(box, `own${Date.now()}`, shell),
};
type Place = keyof typeof PLACES;

async function typeByHand(
  box: Sandbox,
  agent: AgentName,
  place: Place,
  flags = FLAGS[agent],
  shell = "bash",
) {
  const own: OwnTerminal = await PLACES[place](box, shell);
  const terminal = Object.assign(new AgentTerminal(box, agent, ""), own);
  await terminal.shows(/[$❯] *$/m);
  await enterLine(own, "cd project");
  await terminal.shows(/cd project.*[$❯] *$/ms);
  await enterLine(own, `ON_PURPOSE='two  words' ${agent} ${flags.join(" ")}`);
  await terminal.prompt("MOCK_PLAIN", /mock-plain-done/);
  return terminal;
}

const outside = async (box: Sandbox) => (await box.json("ls")).outside;
const only = async (box: Sandbox) => (await outside(box)).find(({ kind }) => kind === "agent");
const becomes = (box: Sandbox, facts: object) =>
  expect.poll(() => only(box), { timeout: 40_000, interval: 500 }).toMatchObject(facts);

/** An agent may still be starting its servers, or listing its files. */
async function bringIn(box: Sandbox, pid: number) {
  let reply = { ok: false, reason: "" };
  const attempt = async () => {
    reply = await box.json("import", "--yes", String(pid));
    return reply.ok || !/using CPU|is writing|just now|keeps printing|last minute/.test(reply.reason);
  };
  await until(attempt, 90_000);
  expect(reply).toMatchObject({ ok: true, survivors: [] });
  return reply;
}

async function wake(box: Sandbox, agent: AgentName, name: string) {
  expect(await box.json("wake", name)).toMatchObject({ ok: true });
  const { pid } = (await box.json("status")).sessions.find((each) => each.name === name).agent;
  const wordsOf = (file: string) => readFileSync(`/proc/${pid}/${file}`, "utf8").split("\0");
  return {
    terminal: new AgentTerminal(box, agent, name),
    args: wordsOf("cmdline").join(" "),
    variables: wordsOf("environ"),
  };
}

async function expectRefused(box: Sandbox, reason: RegExp) {
  await becomes(box, { importable: false, reason: expect.stringMatching(reason) });
  const { pid } = await only(box);
  expect(await box.json("import", "--yes", String(pid))).toMatchObject({ ok: false, imported: [] });
  expect(isRunning(pid)).toBe(true);
}

const cells = AGENTS.flatMap((agent, index) =>
  (Object.keys(PLACES) as Place[]).map((place, offset) => ({
    agent,
    place,
    shell: SHELLS[(2 * index + offset) % 3],
  })),
);

describe.for(cells)("$agent in $place", ({ agent, place, shell }) => {
  bare(
    `is measured, comes in from ${shell}, and wakes with its turns, flags and variables`,
    async ({ box }) => {
      const folder = await prepareRigHome(box);
      await furnishShells(box, agent, "");
      const terminal = await typeByHand(box, agent, place, FLAGS[agent], shell);
      await becomes(box, {
        agent,
        folder,
        turn: "idle",
        importable: true,
        isScreenSeen: place !== "a plain terminal",
      });
      await becomes(box, { task: expect.stringMatching(/^(Mock title|MOCK_PLAIN \w+)$/) });
      const { pid, where, task } = await only(box);
      let error = 1;
      const measure = async () => {
        error = Math.abs((await only(box)).memoryBytes / kernelBytes(pid) - 1);
        return error;
      };
      await expect.poll(measure).toBeLessThan(0.01);
      console.log(`${agent} in ${where}, "${task}": ${(100 * error).toFixed(2)}% from the kernel's figure`);
      const server = await pidOf(box, /mcp-server\.js/);

      const { imported, freedBytes } = await bringIn(box, pid);
      expect([freedBytes > 20e6, isRunning(pid), isRunning(server)]).toEqual([true, false, false]);
      await terminal.shows(SHELL_PROMPT);
      await expectShellWorks(terminal);
      expect(await terminal.isTakenOver()).toBe(false);

      const woken = await wake(box, agent, imported[0].name);
      expect(woken.args).toContain(FLAGS[agent].join(" "));
      expect(woken.variables).toEqual(
        expect.arrayContaining(["ON_PURPOSE=two  words", "FROM_DIRENV=a value of  the folder"]),
      );
      expect(await woken.terminal.earlierTurns()).toBe(1);
    },
  );

  test("is left alone while it works, asks, has a draft or has a job", async ({ box, app: _ }) => {
    const terminal = await typeByHand(box, agent, place);
    await terminal.prompt("MOCK_SLOW", /tick 2/);
    await expectRefused(box, /is working/);
    await terminal.interruptReply();
    await becomes(box, { turn: expect.not.stringMatching("working") });
    if (place !== "a plain terminal") {
      await becomes(box, { importable: true });
      await terminal.press("-l", "half a thought");
      await expectRefused(box, /a draft/);
      await terminal.press("C-u");
    }
    if (agent === "pi") await terminal.startJob("nohup");
    else {
      await terminal.askPermission();
      // These two go on drawing while they ask, as they do while they work.
      const isAlike = place === "a plain terminal" && (agent === "codex" || agent === "copilot");
      await expectRefused(box, isAlike ? /is working/ : /needs you/);
      await terminal.press("Enter");
      await terminal.shows(/mock-tool-done/);
    }
    // It marks no command as its own.
    if (agent !== "gemini") await expectRefused(box, /background job: sleep/);
  });
});

if (AGENTS.includes("codex"))
  test("Codex on its daemon comes in, and wakes once the daemon has let go", async ({ box, app: _ }) => {
    await typeByHand(box, "codex", "a plain terminal", []);
    await becomes(box, { importable: true });
    const [{ pid }, daemon] = [await only(box), (await outside(box)).find(({ kind }) => kind === "daemon")];
    const { imported } = await bringIn(box, pid);
    expect(await (await wake(box, "codex", imported[0].name)).terminal.earlierTurns()).toBe(1);
    expect(isRunning(daemon.pid)).toBe(true);
  });

describe.for(AGENTS.filter((agent) => ["gemini", "opencode", "pi"].includes(agent)))(
  "%s, which leaves no trace,",
  (agent) => {
    test.for(Object.keys(PLACES) as Place[])(
      "is not taken for its old conversation after a new one in %s",
      async (place, { box, app: _ }) => {
        const terminal = await typeByHand(box, agent, place);
        await becomes(box, { importable: true });
        // Past the step in which the kernel has noted the end of its turn.
        await delay(12_000);
        await terminal.say(agent === "gemini" ? "/clear" : "/new");
        await expectRefused(box, /not known for sure/);
      },
    );

    test("comes in from a folder that was used before, and is not woken beside one that continues it", async ({
      box,
      app: _,
    }) => {
      await typeByHand(box, agent, "a plain terminal");
      const { pid } = await only(box);
      process.kill(-pid, "SIGTERM");
      await until(async () => !(await only(box)));
      await delay(3000);
      const terminal = await typeByHand(box, agent, "a plain terminal");
      await becomes(box, { importable: true });
      const { imported } = await bringIn(box, (await only(box)).pid);

      await enterLine(terminal, `clear; ${agent} ${agent === "gemini" ? "--resume latest" : "-c"}`);
      await until(() => only(box));
      await terminal.resumed();
      expect((await box.json("wake", imported[0].name)).reason).toMatch(/open in another/);
    });
  },
);

if (AGENTS.includes("claude")) {
  test("Claude wakes in the mode that a key had set where no screen could be read", async ({
    box,
    app: _,
  }) => {
    const terminal = await typeByHand(box, "claude", "a plain terminal", [
      "--permission-mode",
      "acceptEdits",
    ]);
    await terminal.press("BTab");
    await terminal.shows(/plan mode on/);
    const { imported } = await bringIn(box, (await only(box)).pid);
    await (await wake(box, "claude", imported[0].name)).terminal.shows(/plan mode on/);
  });

  test("Claude stays for a subagent and a wake-up, and its background job is listed", async ({
    box,
    app: _,
  }) => {
    const terminal = await typeByHand(box, "claude", "a plain terminal");
    await terminal.prompt("MOCK_SUBAGENT", /mock-tool-done/);
    await expectRefused(box, /is working/);
    await terminal.prompt("MOCK_WAKE_UP", /mock-tool-done/);
    await becomes(box, { turn: "idle" });
    expect((await box.json("import", "--yes", String((await only(box)).pid))).reason).toMatch(/wake-up/);

    await box.run("bash", ["-lc", "cd project; claude --bg MOCK_SLOW"]);
    const kinds = async () => (await outside(box)).map(({ kind, turn }) => `${kind} ${turn}`).sort();
    await expect.poll(kinds).toEqual(["agent idle", "daemon unknown", "job working"]);
  });
}

if (process.env.MOORAGE_TEST_LONG)
  bare.for(AGENTS)(
    "%s is left running or wakeable by a kill at any step",
    { timeout: 1800_000 },
    async (agent, { box }) => {
      await prepareRigHome(box);
      const start = async () => {
        const terminal = await typeByHand(box, agent, "the user's own tmux");
        await becomes(box, { importable: true });
        return { terminal, ...(await only(box)) };
      };
      let running = await start();
      for (let step = 1, program = ""; program !== null; step++) {
        program = await importKilledAt(box, running.pid, step);
        const node = (await box.json("status")).sessions.find(
          ({ conversation }) => conversation === running.conversation,
        );
        const isGone = node && (await until(() => !isRunning(running.pid), 10_000).catch(() => false));
        console.log(
          `step ${step}, ${program}: ${isGone ? "gone" : "runs"}, ${node ? "with" : "without"} a node`,
        );
        if (!isGone) {
          expect(await only(box)).toMatchObject({ pid: running.pid, conversation: running.conversation });
          continue;
        }
        expect(await (await wake(box, agent, node.name)).terminal.earlierTurns()).toBe(1);
        await box.json("kill", "--yes", node.name);
        running = await start();
      }
    },
  );
