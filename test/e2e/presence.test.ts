import { expect, test } from "vitest";
import { signal } from "../support/sandbox.ts";
import { tell } from "../support/stand-ins.ts";
import { describeIn } from "../support/windows.ts";
import { addIdleAgent, startWithAgents } from "./app.ts";
import {
  button,
  confirmation,
  enter,
  eventually,
  goTo,
  inboxLines,
  inboxRow,
  keyboardIn,
  nodes,
  nodeTitled,
  runCommand,
} from "./screen.ts";

describeIn("chromium", "presence and turns on real tmux", () => {
  test("the header follows an agent typed by hand through its turns, until it is killed", async () => {
    const { page, sandbox } = await startWithAgents("chromium");
    const terminal = nodes(page);
    const facts = () => terminal.locator(".agent-turn").allTextContents();
    await enter(terminal, "claude");
    await eventually(facts).toEqual(["Claude Code idle"]);
    for (const [order, turn] of [
      ["hello", "working"],
      ["ask", "needs you"],
      ["done", "idle"],
    ] as const) {
      await enter(terminal, order);
      await eventually(facts).toEqual([`Claude Code ${turn}`]);
    }
    signal((await sandbox.json("ls")).sessions[0].agent.pid, "SIGKILL");
    await eventually(facts).toEqual([]);
  });

  test("an unwatched agent that needs you moves up in the inbox, and the count leads to it", async () => {
    const { page, sandbox } = await startWithAgents("chromium");
    const { name } = await addIdleAgent(sandbox, "review");
    await button(page, "Inbox").click();
    await inboxRow(page, "review").waitFor();
    await tell(sandbox, name, ["go on", "ask"]);
    await eventually(() => inboxLines(page)).toEqual(["Needs you", "review", "The rest", "Terminal 1"]);
    await eventually(() => page.title()).toMatch(/^\(1\)/);
    await button(page, "1 needs you").click();
    await keyboardIn(nodeTitled(page, "review"));
  });

  test("a new agent warns when it will not fit, and starts only when told to", async () => {
    const { page, sandbox } = await startWithAgents("chromium", (box) =>
      box.write("profile/settings.json", '{ "reaper.minAvailableMb": 1000000000 }'),
    );
    await button(page, "New task").click();
    for (const answer of ["Cancel", "Start anyway"]) {
      await button(page, "Start").click();
      await confirmation(page)
        .getByText(/It needs about .* the machine's memory leaves 0 B/)
        .waitFor();
      expect(await sandbox.sessionNames()).toHaveLength(1);
      await button(confirmation(page), answer).click();
    }
    await nodes(page).locator(".agent-turn").getByText("idle").waitFor();
    expect(await sandbox.sessionNames()).toHaveLength(2);
  });

  test("Sleep all puts the idle to sleep now, and a busy agent when its turn ends", async () => {
    const { page, sandbox } = await startWithAgents("chromium");
    const { name } = await addIdleAgent(sandbox, "busy");
    await tell(sandbox, name, ["go on"]);
    const busy = await goTo(page, "busy");
    await busy.getByText("working", { exact: true }).waitFor();
    await runCommand(page, "Sleep all");
    await button(page, "Sleep 2 sessions").click();
    await page.getByText("Put 1 to sleep, deferred 1.").waitFor();
    expect(await sandbox.sessionNames()).toEqual([name]);
    await tell(sandbox, name, ["done"]);
    await busy.getByText(/^Put to sleep by/).waitFor();
    expect(await sandbox.sessionNames()).toEqual([]);
  });
});
