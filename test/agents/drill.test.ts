import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import fc from "fast-check";
import { describe, expect } from "vitest";
import { test } from "../support/fixture.ts";
import { type Sandbox, until } from "../support/sandbox.ts";
import { awkwardPrompts, heardOf, sendPiped, steps } from "./prompting.ts";
import { AGENTS, prepareRigHome } from "./rig.ts";
import { furnishShells, SHELL_PROMPT, SHELLS } from "./shells.ts";

const LONG = { timeout: 1_800_000 };

/** Shells as people's are, and a program that spins on every core. */
async function prepare(box: Sandbox, agent: string): Promise<void> {
  await prepareRigHome(box);
  await furnishShells(box, agent, "");
  for (let core = 0; core < availableParallelism(); core++) box.spawn("sh", ["-c", "while :; do :; done"]);
}

/** Keeps a daemon running, and kills it with SIGKILL after each of a seeded series of pauses. */
function killAtRandom(box: Sandbox) {
  const state = { kills: 0, isSpared: false, isOver: false };
  const over = (async () => {
    for (const ms of fc.sample(fc.noBias(fc.integer({ min: 300, max: 7000 })), { seed: 16, numRuns: 2000 })) {
      const { child } = await until(() => box.start("daemon").catch(() => null), 200_000);
      await delay(ms);
      await until(() => !state.isSpared || state.isOver, 200_000);
      if (state.isOver) return;
      child.kill("SIGKILL");
      await once(child, "exit");
      state.kills++;
    }
  })();
  const stop = () => Object.assign(state, { isOver: true }) && over;
  box.onDispose(stop);
  async function sparing<Result>(work: () => Promise<Result>): Promise<Result> {
    state.isSpared = true;
    await until(async () => (await box.json("prompts", "retry", "none")).reason.includes("No prompt"));
    return work().finally(() => Object.assign(state, { isSpared: false }));
  }
  return { state, sparing };
}

/** A command that comes between two supervisors may refuse, and has then done nothing. */
const insist = (command: () => Promise<{ ok: boolean; reason?: string }>, passing = /nothing is running/i) =>
  until(async () => {
    const reply = await command();
    if (!reply.ok && !passing.test(reply.reason)) throw new Error(reply.reason);
    return reply.ok && reply;
  }, 300_000);

describe.for(AGENTS)("%s on a busy machine", { skip: !process.env.MOORAGE_TEST_LONG }, (agent) => {
  test(
    "takes 50 prompts whole, once and in order, while the supervisor is killed at random",
    LONG,
    async ({ box }) => {
      await prepare(box, agent);
      const { state, sparing } = killAtRandom(box);
      const sent: string[] = [];
      function next(): string {
        const [n, awkward] = [sent.length, awkwardPrompts(sent.length)];
        // One of 100 kB in each conversation leaves room in every model's context.
        sent.push(
          n % 5 === 0
            ? `MOCK_BRIEF <${n}>`
            : n % 10 === 9
              ? awkward.at(-1)
              : awkward[n % (awkward.length - 1)],
        );
        return sent.at(-1);
      }
      async function sendAll(name: string, count: number) {
        for (const text of Array.from({ length: count }, next))
          await insist(() => sendPiped(box, name, text));
        const { sessions } = await insist(() => box.json("wait", name, "--timeout", "400"));
        expect(sessions[0], await box.screen(name)).toMatchObject({ outcome: "finished" });
      }

      for (let round = 0; round < 5; round++) {
        const start = (...words: string[]) =>
          sparing(() => insist(() => box.json("new", "--cwd", "project", ...words)));
        const shell = SHELLS[round - 2];
        const { name } = await (shell
          ? start("--env", `SHELL=/usr/bin/${shell}`)
          : round
            ? start("--", agent)
            : start("--prompt", next(), "--", agent));
        if (shell) {
          await until(async () => SHELL_PROMPT.test(await box.screen(name)), 60_000);
          await box.type(name, agent);
        }
        await sendAll(name, round ? 5 : 4);
        await sparing(() =>
          insist(
            () => box.json("sleep", name),
            /is using CPU|is writing|A command is running|job: |is unknown|is working/,
          ),
        );
        await sendAll(name, 5);
        await sparing(() => insist(() => box.json("kill", name, "--yes")));
      }
      console.log(`${agent}: ${sent.length} prompts, ${state.kills} kills`);
      expect(heardOf(box, sent)).toEqual(Array.from({ length: 50 }, (_, n) => n));
      expect(existsSync(join(box.home, "project/ran"))).toBe(false);
    },
  );

  // Pi runs every command without asking. A skipIf here would be overridden by the suite's own `skip`.
  if (agent === "pi") return;

  test("runs nothing on 20 denials, and each command once on 20 approvals", LONG, async ({ box }) => {
    await prepare(box, agent);
    await box.start("daemon");
    const { name } = await box.json("new", "--cwd", "project");
    await until(async () => SHELL_PROMPT.test(await box.screen(name)), 60_000);
    await box.type(name, agent);
    for (let n = 0; n < 40; n++) {
      const command = `echo ${n} >>ran`;
      const question = expect.stringContaining(command);
      expect(await sendPiped(box, name, steps({ command }), "--wait")).toMatchObject({
        outcome: "needs-you",
        question,
      });
      expect(await box.json("answer", name, n % 2 ? "deny" : "allow")).toEqual({
        ok: true,
        name,
        question,
      });
      expect((await box.json("wait", name)).sessions).toMatchObject([{ outcome: "finished" }]);
    }
    expect(readFileSync(join(box.home, "project/ran"), "utf8")).toBe(
      Array.from({ length: 20 }, (_, n) => `${2 * n}\n`).join(""),
    );
  });
});
