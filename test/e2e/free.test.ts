import { expect, test } from "vitest";
import { isRunning } from "../support/sandbox.ts";
import { tell } from "../support/stand-ins.ts";
import { describeIn } from "../support/windows.ts";
import { addIdleAgent, startWithAgents } from "./app.ts";
import { button, eventually, panel, pill, row, sheet } from "./screen.ts";

describeIn("chromium", "freeing memory on real tmux", () => {
  test("the plan ticks idle agents and never strays, admits a shortfall, and ends in a receipt", async () => {
    const { page, sandbox } = await startWithAgents("chromium");
    await button(page, "Inbox").click();
    const older = await addIdleAgent(sandbox, "older", 100);
    const newer = await addIdleAgent(sandbox, "newer", 100);
    const busy = await addIdleAgent(sandbox, "busy");
    const gone = await sandbox.json("new");
    await sandbox.type(gone.name, "nohup sh -c 'echo $$ > stray; exec sleep 600' &");
    const stray = await sandbox.pidFrom("stray");
    await sandbox.json("ls");
    await sandbox.tmux("node-terminal", "kill-session", "-t", `=${gone.name}`);

    await pill(page).click();
    await row(page, "busy").waitFor();
    // After the panel's sweep, so that only the plan can know.
    await tell(sandbox, busy.name, ["go on"]);
    await button(page, "Free memory…").click();
    const free = sheet(page, "Free memory");
    const tick = (name: RegExp) => free.getByRole("checkbox", { name });
    const ticks = () => Promise.all([/^older/, /^newer/, /1 stray/].map((name) => tick(name).isChecked()));
    await free.getByText(/^Only \d+ MB of 4.0 GB can be freed safely/).waitFor();
    expect(await ticks()).toEqual([true, true, false]);
    await free.getByText("Agents left alone").click();
    await free.getByText("Its agent is working.").waitFor();

    await free.getByLabel("How much").fill("50");
    await free.getByText("Give a number and a unit").waitFor();
    await free.getByLabel("How much").fill("50m");
    await eventually(ticks).toEqual([true, false, false]);
    await tick(/1 stray/).check();
    await button(free, /^Free \d+ MB$/).click();
    await free.getByText(/^Freed 1\d\d MB\. The plan expected 1\d\d MB\.$/).waitFor();

    expect(isRunning(stray)).toBe(false);
    expect(await sandbox.sessionNames()).not.toContain(older.name);
    expect(await sandbox.sessionNames()).toEqual(expect.arrayContaining([newer.name, busy.name]));
    await button(free, "Done").click();
    await panel(page).waitFor();
    await row(page, "older").waitFor({ state: "detached" });
  });
});
