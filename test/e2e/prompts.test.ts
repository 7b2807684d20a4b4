import { expect, test } from "vitest";
import { connect, untilSealed } from "../support/client.ts";
import { describeWith } from "../support/programs.ts";
import { signal } from "../support/sandbox.ts";
import { installStandIns, tell } from "../support/stand-ins.ts";
import { describeIn, launchElectron, openInChromium } from "../support/windows.ts";
import { addIdleAgent, newSandbox, startWithAgents } from "./app.ts";
import { button, eventually, goTo, keyboardIn, nodes, nodeTitled, promptIn } from "./screen.ts";

const statusOf = async (sandbox, name: string) =>
  (await sandbox.json("status")).sessions.find((each) => each.name === name);

describeIn("chromium", "prompts in the window", () => {
  test("what is typed at a sleeping agent arrives whole, and at a sleeping shell too", async () => {
    const { page, sandbox } = await startWithAgents("chromium");
    const [{ name: shell, title }] = (await sandbox.json("status")).sessions;
    const { name } = await addIdleAgent(sandbox, "review");
    async function typeAtSleeping(name: string, title: string, line: string, delay: number) {
      const node = await goTo(page, title);
      await sandbox.json("sleep", name);
      await button(node, "Wake").focus();
      await page.keyboard.type(line, { delay });
    }

    await typeAtSleeping(name, "review", "never push to main\n", 60);
    await eventually(() => sandbox.screen(name)).toContain("did never push to main\n");
    await keyboardIn(nodeTitled(page, "review"));

    await typeAtSleeping(shell, title, "echo typed ahead $((6 * 7))\n", 15);
    await eventually(() => sandbox.screen(shell)).toContain("\ntyped ahead 42\n");
  });

  test("a prompt that waits is shown with its reason, and is edited and cancelled there", async () => {
    const { page, sandbox } = await startWithAgents("chromium");
    const { name } = await addIdleAgent(sandbox, "review");
    await tell(sandbox, name, ["work"]);
    const node = await goTo(page, "review");
    for (const text of ["<b>one</b>", "two"]) {
      await button(node, "Write a prompt for review").click();
      await page.keyboard.type(`${text}\n`);
      await node.getByRole("listitem").getByText(text).waitFor();
    }
    await node.getByText("Its agent is working.").waitFor();
    await button(node, "Cancel this prompt").first().dblclick();
    await eventually(() => node.getByRole("listitem").count()).toBe(1);
    await button(node, "Edit this prompt").click();
    await eventually(() => node.getByRole("textbox", { name: "Prompt for review" }).inputValue()).toBe("two");
    await page.keyboard.type(" and three\n");
    await node.getByRole("listitem").getByText("two and three").waitFor();
    await tell(sandbox, name, ["done"]);
    await eventually(() => sandbox.screen(name)).toContain("did two and three\n");
    expect(await sandbox.screen(name)).not.toContain("one<");
  });

  test("an agent that dies in a turn is marked, and Resume brings its conversation back", async () => {
    const { page, sandbox } = await startWithAgents("chromium");
    const { name, id } = await addIdleAgent(sandbox, "review");
    await tell(sandbox, name, ["work"]);
    const node = await goTo(page, "review");
    await node.getByText("working", { exact: true }).waitFor();
    await untilSealed(sandbox, name);
    signal((await statusOf(sandbox, name)).agent.pid, "SIGKILL");
    await node.getByText("Claude Code crashed in a turn").waitFor();
    await button(node, "Resume").dblclick();
    await eventually(() => sandbox.screen(name)).toContain(`ready ${id} with 2 earlier turns`);
    await eventually(() => node.getByText("crashed").count()).toBe(0);
  });

  test("a sliver of a node is not watched, and nine on which the window opens are not read", async () => {
    const sandbox = newSandbox();
    installStandIns(sandbox);
    const { link } = await sandbox.serve();
    const script = await connect(sandbox);
    const { name } = await addIdleAgent(sandbox, "review");
    await sandbox.json("send", name, "quickly", "--wait");
    const { nodeId, projectId } = await statusOf(sandbox, name);
    const frames = Array.from({ length: 9 }, (_, at) => ({
      x: (at % 3) * 300,
      y: Math.floor(at / 3) * 200,
      width: 290,
      height: 190,
    }));
    await script.call("node.move", { moves: [{ nodeId, frame: frames.shift() }] });
    for (const frame of frames) await script.call("node.create", { place: { projectId }, frame });
    await script.call("project.update", { projectId, viewport: { x: 0, y: 0, zoom: 1 } });
    const page = await openInChromium(link);
    await promptIn(nodes(page).last());
    // A click would be too late to show that none was read before it, so the time for that is let pass.
    await page.evaluate(() => new Promise((done) => setTimeout(done, 1000)));
    expect(script.seen.sessions.filter(({ watched }) => watched)).toEqual([]);
    expect(script.status(name).unread).toMatchObject({ kind: "finished" });

    await script.call("node.move", {
      moves: [{ nodeId, frame: { x: -287, y: 0, width: 290, height: 190 } }],
    });
    await eventually(async () => (await nodeTitled(page, "review").boundingBox()).x).toBeLessThan(0);
    await nodes(page).last().click();
    await eventually(() => script.seen.sessions.filter(({ watched }) => watched).length).toBe(8);
    expect(script.status(name)).toMatchObject({ watched: false, unread: { kind: "finished" } });
    await goTo(page, "review");
    await eventually(() => script.status(name)).toMatchObject({ watched: true, unread: null });
  });
});

describeWith(["xdotool"], "with another window in front", () =>
  describeIn("electron", "the focus", () => {
    test("a node in full view is marked and notifies, until its window has the focus again", async () => {
      const sandbox = newSandbox();
      installStandIns(sandbox);
      const { page, electron, display } = await launchElectron(sandbox);
      await promptIn(nodes(page));
      const { name } = await addIdleAgent(sandbox, "review");
      await goTo(page, "review");
      await eventually(() => statusOf(sandbox, name)).toMatchObject({ watched: true, unread: null });
      await page.evaluate(() => {
        const raised: string[] = [];
        class Noted extends EventTarget {
          static permission = "granted";
          constructor(title: string) {
            super();
            raised.push(title);
          }
          close() {}
        }
        Object.assign(window, { raised, Notification: Noted });
      });
      // Playwright would have the page believe that it always has the focus.
      await (await page.context().newCDPSession(page)).send("Emulation.setFocusEmulationEnabled", {
        enabled: false,
      });
      const ours = await electron.browserWindow(page);
      async function focus(window: typeof ours) {
        const id = await window.evaluate((each) => each.getNativeWindowHandle().readUInt32LE());
        await sandbox.run("xdotool", ["windowfocus", "--sync", String(id)], { env: display });
        await eventually(() => page.evaluate(() => document.hasFocus())).toBe(window === ours);
      }
      await focus(
        await electron.evaluateHandle(({ BrowserWindow }) => new BrowserWindow({ width: 300, height: 200 })),
      );
      await sandbox.json("send", name, "quickly", "--wait");
      await eventually(() => page.evaluate("raised")).toEqual(["Claude Code finished"]);
      expect(await statusOf(sandbox, name)).toMatchObject({ watched: true, unread: { kind: "finished" } });
      await focus(ours);
      await eventually(() => statusOf(sandbox, name)).toMatchObject({ unread: null });
    });
  }),
);
