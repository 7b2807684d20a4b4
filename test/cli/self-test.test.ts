import { once } from "node:events";
import { existsSync, readdirSync } from "node:fs";
import { userInfo } from "node:os";
import { text } from "node:stream/consumers";
import { expect } from "vitest";
import { test } from "../support/fixture.ts";
import { onPath } from "../support/on-path.ts";
import { describeWith } from "../support/programs.ts";
import { MOORAGE, until } from "../support/sandbox.ts";
import {
  detailOf,
  expectNothingPrivate,
  expectPassed,
  named,
  PATIENT_SECONDS,
  SLOW,
  watchStages,
} from "../support/self-tests.ts";

const SELF_TEST = ["doctor", "--self-test", "--timeout", String(PATIENT_SECONDS)];

describeWith(["tmux"], "moorage doctor --self-test", () => {
  test("passes, names nobody, leaves nothing, and touches nothing of the user's", SLOW, async ({ box }) => {
    const stages = watchStages(box);
    await box.orphan("nt-precious");
    const server = await box.format("nt-precious", "#{pid}");
    const env = { CLAUDE_CONFIG_DIR: `${box.home}/claude`, HISTFILE: `${box.home}/history` };
    const { status, stdout } = await box.run(process.execPath, [MOORAGE, "--json", "doctor", "--self-test"], {
      env,
    });
    const { ok, checks } = JSON.parse(stdout);

    expectPassed(checks);
    expect([ok, status]).toEqual([true, 0]);
    expectNothingPrivate(checks);
    expect(await stages.leftovers()).toEqual([]);
    expect([readdirSync(box.home), existsSync(box.profile)]).toEqual([[".bash_profile"], false]);
    // Had a session been made on this server, the next would not be its second.
    await box.orphan("nt-next");
    expect(await box.format("nt-next", "#{pid} #{session_id}")).toBe(`${server} $1`);
  });

  test("a tool that fails gives status 1 and a reason, without the names in its message", async ({ box }) => {
    const stages = watchStages(box);
    const complaint = `no access for ${userInfo().username} to ${box.home}/secret-project`;
    box.program("tmux", `[ "$1" = -V ] || { echo "${complaint}" >&2; exit 1; }; exec ${onPath("tmux")} -V`);
    const { status, stdout } = await box.moorage("--json", ...SELF_TEST);
    const { ok, reason, checks } = JSON.parse(stdout);

    expect([ok, status, named(checks, "broken")]).toEqual([false, 1, ["private sockets"]]);
    expect(reason).toContain("no access for <name> to <path>");
    expectNothingPrivate(checks, "secret-project");
    expect(await stages.leftovers()).toEqual([]);
  });

  test("starts nothing where tmux would use the user's own sockets", async ({ box }) => {
    box.program("tmux", `echo "$*" >>${box.root}/asked; TMUX_TMPDIR=${box.root} exec ${onPath("tmux")} "$@"`);
    const { checks } = await box.json(...SELF_TEST);
    expect(detailOf(checks, "private sockets")).toBe("tmux would not use a socket in the private folder.");
    expect((await box.run("cat", [`${box.root}/asked`])).stdout).not.toMatch(/new-session|kill-/);
  });

  test("Ctrl+C fails it, after it has cleared up", SLOW, async ({ box }) => {
    const stages = watchStages(box);
    const child = box.spawn(process.execPath, [MOORAGE, "--json", ...SELF_TEST]);
    const [output, exit] = [text(child.stdout), once(child, "exit")];
    await until(() => stages.has("job.outside"), 50_000);
    child.kill("SIGINT");

    expect(JSON.parse(await output)).toMatchObject({ ok: false, reason: "The self-test was interrupted." });
    expect(await exit).toEqual([1, null]);
    expect(await stages.leftovers()).toEqual([]);
  });

  test("after SIGKILL its keeper clears up", SLOW, async ({ box }) => {
    const stages = watchStages(box);
    const child = box.spawn(process.execPath, [MOORAGE, ...SELF_TEST]);
    await until(() => stages.has("start"), 50_000);
    expect(await stages.leftovers()).not.toEqual([]);
    child.kill("SIGKILL");
    await expect.poll(stages.leftovers, { interval: 250 }).toEqual([]);
  });

  test.for(["--self-test --mend", "--self-test --timeout 0", "--timeout 5"])(
    "doctor %s is wrong usage",
    async (words, { box }) => {
      expect((await box.moorage("doctor", ...words.split(" "))).status).toBe(2);
    },
  );
});

describeWith(["tmux", "zsh", "fish"], "the self-test under another login shell", () => {
  test.for(["zsh", "fish"])("passes under %s, with no locale", SLOW, async (shell, { box }) => {
    Object.assign(box.env, { SHELL: onPath(shell), LANG: "C" });
    const { checks } = await box.json(...SELF_TEST);
    expectPassed(checks);
    expect(detailOf(checks, "private sockets")).toContain(shell);
  });
});
