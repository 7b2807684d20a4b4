import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { connect, supervise } from "../support/client.ts";
import { test } from "../support/fixture.ts";
import { describeWith } from "../support/programs.ts";
import { type Sandbox, until } from "../support/sandbox.ts";

const unreadOf = async (box: Sandbox, name: string) =>
  (await box.json("status")).sessions.find((each) => each.name === name).unread;

describeWith(["tmux", "perl"], "a program that calls for attention", () => {
  test("marks its node by a bell, OSC 9 or OSC 777, once, and by nothing like them", async ({ box }) => {
    const { newNode, call } = await supervise(box);
    const CASES = [
      [String.raw`printf '\a'`, { kind: "alert" }],
      [
        String.raw`printf '\033]9;Build '; sleep 0.2; printf 'done: 100%% é\a'`,
        { text: "Build done: 100% é" },
      ],
      [
        String.raw`seq 30000; printf '\033]777;notify;Tests;#(3) failed\033\\'`,
        { text: "Tests: #(3) failed" },
      ],
      [String.raw`tmux split-window "printf '\033]9;beside\a'; sleep 99"`, { text: "beside" }],
      [String.raw`printf '\033]9;4;1;50\a\033]0;title\a\033]777;preexec\a'`, null],
    ] as const;
    const sessions = [];
    for (const [command] of CASES) {
      const { session } = await newNode();
      await until(async () => (await box.screen(session.name)).includes("$"));
      await box.type(session.name, command);
      sessions.push(session);
    }
    for (const [index, [, wanted]] of CASES.entries())
      if (wanted)
        await expect
          .poll(() => unreadOf(box, sessions[index].name))
          .toMatchObject({ kind: "alert", ...wanted });
    expect(await unreadOf(box, sessions[4].name)).toBeNull();

    const [session] = sessions;
    await box.type(sessions[4].name, String.raw`printf '\033]9;one\a'; sleep 0.1; printf '\033]9;two\a'`);
    await expect.poll(() => box.format(sessions[4].name, "#{@moorage-alert}")).toMatch(/:74776f$/);
    await call("session.markRead", { session, at: (await unreadOf(box, session.name)).at });
    await box.json("ls");
    expect(await unreadOf(box, session.name)).toBeNull();
  });

  test("is passed to notify.command unless its project is muted, and its reader goes with its session", async ({
    box,
  }) => {
    const told = join(box.root, "told");
    box.write("profile/settings.json", JSON.stringify({ "notify.command": `cat >> ${told}` }));
    const { newNode } = await supervise(box);
    const { call } = await connect(box);
    const { session, projectId } = await newNode();
    await until(async () => (await box.screen(session.name)).includes("$"));
    const server = await box.format(session.name, "#{pid}");
    const readers = async () =>
      (await box.run("pgrep", ["-P", server, "-f", "moorage-alerts"])).stdout.split("\n").length - 1;
    expect(await readers()).toBe(1);

    for (const muted of [true, false]) {
      await call("project.update", { projectId, muted });
      const before = await box.format(session.name, "#{@moorage-alert}");
      await until(async () => Date.now() / 1000 >= Number.parseInt(before || "0", 10) + 1);
      await box.type(session.name, String.raw`printf '\033]9;muted ${muted}\a'`);
      await expect.poll(() => unreadOf(box, session.name)).toMatchObject({ text: `muted ${muted}` });
      if (muted) await call("session.markRead", { session, at: (await unreadOf(box, session.name)).at });
    }
    const event = JSON.parse(await until(async () => existsSync(told) && readFileSync(told, "utf8")));
    expect(event).toMatchObject({ event: "alert", more: [], text: expect.stringContaining("muted false") });

    await newNode();
    await box.json("kill", session.name, "--yes");
    await expect.poll(readers).toBe(1);
  });
});
