import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { connect } from "../support/client.ts";
import { test } from "../support/fixture.ts";
import { makeRepository } from "../support/repository.ts";
import { type Sandbox, until } from "../support/sandbox.ts";
import { idleAgent, installStandIns, ready, tell, typedAgent } from "../support/stand-ins.ts";

const statusOf = async (box: Sandbox, name: string) =>
  (await box.json("status")).sessions.find((each) => each.name === name);
const used = (turns: number) => ({ input: 10 * turns, cached: 0, output: 10 * turns });

test("a node is titled by its task unless somebody has titled it, and no secret is", async ({ box }) => {
  installStandIns(box);
  await box.start("daemon");
  const prompt = `quickly  use API_KEY=hunter22 ${"and mend the login page ".repeat(5)}`;
  const untitled = await box.json("new", "--prompt", prompt, "--", "claude");
  const titled = await box.json("new", "--title", "Claude Code 7", "--prompt", "quickly two", "--", "claude");
  const typed = await typedAgent(box, "claude");
  expect((await box.json("status")).sessions).toMatchObject([
    { name: untitled.name, title: "quickly use API_KEY=••• and mend the login page and mend…" },
    { name: titled.name, title: "Claude Code 7", task: "quickly two" },
    { name: typed.name, title: "hello", task: "hello", gist: "The reply to hello." },
  ]);

  const window = await connect(box);
  await window.call("node.rename", { nodeId: window.status(typed.name).nodeId, title: "Mine" });
  await tell(box, typed.name, ["clear", "quickly another"]);
  await expect
    .poll(() => window.status(typed.name))
    .toMatchObject({ title: "Mine", task: "quickly another", tokens: used(2) });
});

test("task, branch and tokens outlive a sleep and a restart, and a project keeps an ended node's tokens", async ({
  box,
}) => {
  installStandIns(box);
  const { folder } = makeRepository(box);
  const { name } = await box.json("new", "--cwd", folder, "--worktree", "task", "--", "claude");
  await ready(box, name);
  expect(await statusOf(box, name)).toMatchObject({ task: null, tokens: null, branch: "task" });
  await tell(box, name, ["hello", "done"]);
  await until(async () => (await box.json("sleep", name)).ok);
  expect(await statusOf(box, name)).toMatchObject({
    asleep: true,
    task: "hello",
    tokens: used(1),
    branch: "task",
  });

  const { child } = await box.start("daemon");
  expect(await box.json("send", name, "quickly again", "--wait")).toMatchObject({ outcome: "finished" });
  expect(await statusOf(box, name)).toMatchObject({ task: "hello", tokens: used(2) });
  child.kill("SIGKILL");
  await once(child, "exit");
  await box.json("kill", name, "--yes");
  expect((await box.json("status")).projects).toMatchObject([{ name: "shop", tokens: used(2) }]);
});

test("the size of the changes follows the end of a turn", async ({ box }) => {
  installStandIns(box);
  const { folder } = makeRepository(box);
  await box.start("daemon");
  const window = await connect(box);
  const { name } = await box.json(
    "new",
    "--cwd",
    folder,
    "--worktree",
    "task",
    "--prompt",
    "work",
    "--",
    "claude",
  );
  await until(() => window.status(name).turn === "working");
  box.write("home/shop.worktrees/task/a.txt", "one\n2\n3\n");
  await tell(box, name, ["done"]);
  await expect
    .poll(() => window.status(name))
    .toMatchObject({ changes: { files: 1, added: 2, removed: 1 }, gist: "The reply to work." });
});

function eventsIn(box: Sandbox) {
  const file = join(box.home, "events");
  return existsSync(file)
    ? readFileSync(file, "utf8")
        .split("\n")
        .slice(0, -1)
        .map((line) => JSON.parse(line))
    : [];
}

test("notify.command hears of what nobody sees, and a failure of it is told", async ({ box }) => {
  installStandIns(box);
  const [{ name }, seen] = [await idleAgent(box), await idleAgent(box)];
  box.write("profile/settings.json", JSON.stringify({ notify: { command: ["sh", "-c", "cat >>~/events"] } }));
  await box.start("daemon");
  const window = await connect(box);
  await until(() => window.status(seen.name)?.turn === "idle" && window.status(name)?.turn === "idle");
  await window.call("window.report", { focused: true, readable: [window.status(seen.name).nodeId] });
  await box.json("send", seen.name, "quickly seen", "--wait");
  await box.json("send", name, "quickly $(touch ran)", "--wait");
  await until(() => eventsIn(box).length === 1);
  await tell(box, name, ["work"]);
  await until(() => window.status(name).turn === "working");
  await tell(box, name, ["ask"]);
  await until(() => eventsIn(box).length === 2);
  process.kill(window.status(name).agent.pid, "SIGKILL");
  await until(() => eventsIn(box).length === 3);
  expect(eventsIn(box)).toMatchObject([
    {
      event: "finished",
      name,
      task: "hello",
      project: "home",
      text: "hello (home) finished: The reply to quickly $(touch ran).",
      more: [],
    },
    { event: "needs-you", name },
    { event: "crashed", name },
  ]);

  box.write("profile/settings.json", JSON.stringify({ "notify.command": "echo no network >&2; exit 1" }));
  await window.call("window.report", { focused: false, readable: [] });
  await box.json("send", seen.name, "quickly more", "--wait");
  await expect.poll(() => window.seen.notices).toMatchObject([{ text: "It failed: no network" }]);
});
