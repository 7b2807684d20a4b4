import { connect } from "node:net";
import { expect, test } from "vitest";
import { isRunning, type Sandbox } from "../support/sandbox.ts";
import { describeIn } from "../support/windows.ts";
import { startApp } from "./app.ts";
import { button, confirmation, enter, eventually, nodes, panel, pill, rename, row } from "./screen.ts";

const sleeper = (name: string, seconds: number) => `sh -c 'echo $$ > ${name}.pid; exec sleep ${seconds}'`;

function server(sandbox: Sandbox): string {
  const script = `const server = require("net").createServer((socket) => socket.destroy());
    server.listen(0, "127.0.0.1", () => require("fs").writeFileSync("port", String(server.address().port)));`;
  return `node ${sandbox.write("server.cjs", script)}`;
}

const isListening = (port: number) =>
  new Promise<boolean>((resolve) => {
    const socket = connect(port, "127.0.0.1");
    socket.on("error", () => resolve(false));
    socket.on("connect", () => {
      socket.destroy();
      resolve(true);
    });
  });

describeIn("chromium", "accounting for every process", () => {
  test("what outlives a plain kill-session is a stray, and ending it frees its port", async () => {
    const { page, sandbox } = await startApp("chromium");
    await enter(nodes(page), `setsid ${server(sandbox)} & setsid ${sleeper("stray", 601)} &`);
    const [port, pid] = [await sandbox.pidFrom("port"), await sandbox.pidFrom("stray.pid")];
    const [name] = await sandbox.sessionNames();
    await sandbox.tmux("node-terminal", "kill-session", "-t", `=${name}`);

    await pill(page).click();
    await row(page, "Terminal 1").getByText("2 strays").waitFor();
    expect(await panel(page).getByRole("link").getAttribute("href")).toBe(`http://localhost:${port}`);

    await button(page, `End sleep (${pid})`).click();
    await button(confirmation(page), "End 1 stray").click();
    await row(page, "Terminal 1").getByText("1 stray").waitFor();
    expect([isRunning(pid), await isListening(port)]).toEqual([false, true]);

    await button(page, "End all strays").click();
    await confirmation(page).getByText(`This closes port ${port}.`).waitFor();
    await button(confirmation(page), "End 1 stray").click();
    await panel(page).getByText("No sessions").waitFor();
    expect(await isListening(port)).toBe(false);
  });

  test("an unticked member lives on and is named, while the rest ends and its port is free", async () => {
    const { page, sandbox } = await startApp("chromium");
    await rename(nodes(page), "work");
    await enter(nodes(page), `(setsid ${server(sandbox)} &); (setsid ${sleeper("kept", 602)} &)`);
    const [port, kept] = [await sandbox.pidFrom("port"), await sandbox.pidFrom("kept.pid")];

    await pill(page).click();
    await button(page, "End work").click();
    await confirmation(page).getByText(`This closes port ${port}.`).waitFor();
    await confirmation(page).getByRole("checkbox", { name: "sleep 602" }).uncheck();
    await button(page, "End session").click();

    await panel(page).getByText(`Still running: sleep 602 (${kept})`).waitFor();
    expect([isRunning(kept), await isListening(port)]).toEqual([true, false]);
    expect(await sandbox.sessionNames()).toEqual([]);
  });

  test("one process ends alone, and several sessions end with one confirmation", async () => {
    const { page, sandbox } = await startApp("chromium");
    await rename(nodes(page), "work");
    await enter(nodes(page), `${sleeper("one", 603)} & ${sleeper("other", 604)} &`);
    const [one, other] = [await sandbox.pidFrom("one.pid"), await sandbox.pidFrom("other.pid")];
    for (const name of ["nt-a", "nt-b"]) await sandbox.orphan(name, "exec sleep 600");

    await pill(page).click();
    await button(page, "Processes of work").click();
    await row(page, "sleep 603").getByText("0% CPU", { exact: true }).waitFor();
    await button(page, `End sleep (${one})`).click();
    await button(page, "End process").click();
    await row(page, "sleep 603").waitFor({ state: "detached" });
    expect([isRunning(one), isRunning(other)]).toEqual([false, true]);

    await page.getByLabel("Select work").check();
    await page.getByLabel("Select nt-a").check();
    await button(page, "End selected").click();
    await button(confirmation(page), "End 2 sessions").click();
    await panel(page).getByText("Ended 2 sessions").waitFor();
    await eventually(() => sandbox.sessionNames()).toEqual(["nt-b"]);
    expect(isRunning(other)).toBe(false);
  });
});
