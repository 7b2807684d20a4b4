import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import react from "@vitejs/plugin-react";
import sirv from "sirv";
import { build } from "vite";
import { expect, onTestFinished, test } from "vitest";
import { failure } from "../../src/protocol/reply.ts";
import { describeIn, openInChromium } from "../support/windows.ts";
import { memoryAt, node, session, status, workspace } from "./samples.ts";
import { boxOf, button, confirmation, drag, eventually, keyboardIn, linesOf, nodes } from "./screen.ts";
import { ScriptedSupervisor } from "./scripted-supervisor.ts";

const HTML = `<!doctype html><meta charset="utf-8"><link rel="stylesheet" href="page.css">
<div id="root" style="display: grid; grid-template-rows: 50% 50%"></div>
<script type="module" src="page.js"></script>`;

async function servePage(): Promise<string> {
  const outDir = mkdtempSync(join(tmpdir(), "moorage-page-"));
  onTestFinished(() => rmSync(outDir, { recursive: true }));
  const input = fileURLToPath(new URL("./two-supervisors-page.tsx", import.meta.url));
  const output = { entryFileNames: "page.js", assetFileNames: "page.css" };
  await build({
    configFile: false,
    logLevel: "silent",
    plugins: [react()],
    build: { outDir, rollupOptions: { input, output } },
  });
  writeFileSync(join(outDir, "index.html"), HTML);
  const server = createServer(sirv(outDir));
  onTestFinished(() => server.close().closeAllConnections());
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
}

/** Each has the machine "local", the project "shop" and the node "a", in the same run. */
function scripted(title: string, usedFraction: number): ScriptedSupervisor {
  const supervisor = new ScriptedSupervisor();
  onTestFinished(() => supervisor.close());
  supervisor.push(
    "workspace",
    workspace([node("a", { title, frame: { x: 0, y: 0, width: 400, height: 200 } })]),
  );
  supervisor.push("sessions", [status("a", { title })]);
  supervisor.push("memory", memoryAt(usedFraction));
  supervisor.answers["session.preview"] = () => ({ ok: true, sessions: [session("a", { title })] });
  return supervisor;
}

describeIn("chromium", "two supervisors in one page", () => {
  test("share every id, and neither their state nor their calls cross", async () => {
    const [ours, theirs] = [scripted("ours", 0.5), scripted("theirs", 0.95)];
    const originOf = async (supervisor: ScriptedSupervisor) => new URL(await supervisor.listen()).origin;
    const query = new URLSearchParams({ top: await originOf(ours), bottom: await originOf(theirs) });
    const page = await openInChromium(`${await servePage()}?${query}`, {
      viewport: { width: 1280, height: 1000 },
    });
    const [top, bottom] = [page.locator("#top"), page.locator("#bottom")];
    const [ourNode, theirNode] = [top.locator(nodes(page)), bottom.locator(nodes(page))];

    // Topics and terminals.
    await eventually(() => page.locator(".status-title").allInnerTexts()).toEqual(["ours", "theirs"]);
    expect(await top.locator(".pill").getAttribute("data-level")).toBe("normal");
    expect(await bottom.locator(".pill").getAttribute("data-level")).toBe("critical");
    await eventually(() => [ours.streams.has("a"), theirs.streams.has("a")]).toEqual([true, true]);
    ours.print("a", "from ours");
    theirs.print("a", "from theirs");
    await eventually(async () => (await linesOf(ourNode)).join("")).toBe("from ours");
    await eventually(async () => (await linesOf(theirNode)).join("")).toBe("from theirs");

    // Navigation and renaming.
    await top.locator(".status-text").click();
    await keyboardIn(ourNode);
    await theirNode.getByRole("heading").dblclick();
    expect(await page.getByLabel("Terminal title").count()).toBe(1);
    await theirNode.getByLabel("Terminal title").fill("renamed");
    await page.keyboard.press("Enter");
    await keyboardIn(theirNode);
    await eventually(() => theirs.callsOf("node.rename")).toEqual([{ nodeId: "a", title: "renamed" }]);

    // A move that is not yet stored.
    theirs.answers["node.move"] = () => ({ ok: true });
    const [ourPlace, theirPlace] = [await boxOf(ourNode), await boxOf(theirNode)];
    await drag(page, { x: theirPlace.x + 100, y: theirPlace.y + 16 }, { x: 120, y: 0 });
    await eventually(() => theirs.callsOf("node.move")).toHaveLength(1);
    expect((await boxOf(theirNode)).x).toBeGreaterThan(theirPlace.x + 100);
    expect(await boxOf(ourNode)).toEqual(ourPlace);

    // A confirmation.
    await button(ourNode, "Close ours").click();
    await confirmation(page).getByText("End “ours”?").waitFor();
    await button(confirmation(page), "End session").click();
    await eventually(() => ours.callsOf("session.end")).toHaveLength(1);

    // What is kept by run: an interruption, and a wake that failed.
    ours.closeStream("a", "elsewhere");
    await ourNode.getByText("Opened elsewhere").waitFor();
    expect((await linesOf(theirNode)).join("")).toBe("from theirs");
    for (const each of [ours, theirs]) each.push("workspace", workspace([node("a", { state: "asleep" })]));
    ours.answers["node.wake"] = () => failure("There is no room.");
    await button(ourNode, "Wake").press("Enter");
    await ourNode.getByText("There is no room.").waitFor();
    await button(theirNode, "Wake").waitFor();

    // The connection.
    ours.close();
    await top.getByText("Reconnecting…").waitFor();
    expect(await top.locator(".pill").getAttribute("data-level")).toBe("none");
    expect(await bottom.locator(".pill").getAttribute("data-level")).toBe("critical");
    expect(await bottom.getByText("Reconnecting…").count()).toBe(0);

    expect([...ours.callsOf("node.rename"), ...ours.callsOf("node.move")]).toEqual([]);
    expect([
      ...theirs.callsOf("session.preview"),
      ...theirs.callsOf("session.end"),
      ...theirs.callsOf("node.wake"),
    ]).toEqual([]);
  });
});
