import { expect, test } from "vitest";
import { failure } from "../../src/protocol/reply.ts";
import { describeIn } from "../support/windows.ts";
import { node, status, workspace } from "./samples.ts";
import { button, eventually, linesOf, nodeTitled } from "./screen.ts";
import { openScripted } from "./scripted.ts";

describeIn("chromium", "nodes and the connection", () => {
  test("a node that is not live says why, holds no stream, and offers the next step", async () => {
    const { page, supervisor } = await openScripted(({ answers }) => {
      answers["node.wake"] = () => ({ ok: true, name: "nt-a", warnings: [] });
    });
    for (const [state, text] of [
      ["starting", "Starting…"],
      ["ending", "Ending…"],
    ] as const) {
      supervisor.push("workspace", workspace([node("a", { state })]));
      await page.getByText(text).waitFor();
    }
    for (const [state, action] of [
      ["exited", "Restart"],
      ["asleep", "Wake"],
      ["unreachable", "Try again"],
    ] as const) {
      supervisor.push("workspace", workspace([node(state, { state, note: `Why it is ${state}.` })]));
      await page.getByText(`Why it is ${state}.`).waitFor();
      await button(page, action).click();
      await eventually(() => supervisor.callsOf("node.wake").at(-1)).toEqual({ nodeId: state });
    }
    expect(supervisor.callsOf("window.attach")).toEqual([]);
  });

  test("one that has no saved screen shows its last reply, on its card too", async () => {
    const { page } = await openScripted((script) => {
      script.push("workspace", workspace([node("a", { state: "asleep" })]));
      script.push("sessions", [status("a", { asleep: true, gist: "The cart is mended." })]);
      script.answers["node.screen"] = () => ({ ok: true, text: null });
    });
    await nodeTitled(page, "a").getByText("Its last reply: The cart is mended.").waitFor();
    for (let times = 0; times < 6; times++) await button(page, "Zoom out").click();
    await page.locator(".node-card").getByText("The cart is mended.").waitFor();
  });

  test("only nodes in view are attached, and the wheel pans the background but not a terminal", async () => {
    const below = node("below", { frame: { x: 0, y: 2000, width: 560, height: 320 } });
    const { page, supervisor } = await openScripted((script) =>
      script.push("workspace", workspace([node("a"), below])),
    );
    const attached = () => [...supervisor.streams.keys()];
    await eventually(attached).toEqual(["a"]);

    await page.mouse.move(200, 200);
    await page.mouse.wheel(0, 500);
    await page.mouse.move(1000, 400);
    await page.mouse.wheel(0, 2000);
    await eventually(attached).toEqual(["below"]);
    expect(await page.locator(".xterm").count()).toBe(1);
    await eventually(() => supervisor.callsOf("project.update").at(-1)?.viewport).toEqual({
      x: 24,
      y: -1976,
      zoom: 1,
    });

    await page.mouse.move(200, 200);
    await page.mouse.wheel(20, 0);
    await eventually(() => supervisor.callsOf("project.update").at(-1)?.viewport?.x).toBe(4);

    await page.mouse.move(210, 200);
    await page.keyboard.down("Control");
    await page.mouse.wheel(0, 100);
    await eventually(() => supervisor.callsOf("project.update").at(-1)?.viewport?.zoom).toBeLessThan(1);
  });

  test("fitting 200 nodes in view attaches none of them", async () => {
    const many = Array.from({ length: 200 }, (_, index) =>
      node(`job-${index}`, {
        frame: { x: (index % 14) * 750, y: Math.floor(index / 14) * 470, width: 720, height: 440 },
      }),
    );
    const { page, supervisor } = await openScripted((script) => script.push("workspace", workspace(many)));
    await eventually(() => supervisor.streams.size).toBe(4);
    await button(page, "Fit view").click();
    await eventually(() => supervisor.streams.size).toBe(0);
    expect(supervisor.callsOf("window.attach")).toHaveLength(4);
  });

  test("a terminal attaches again for a new run or connection, and after a takeover only when asked", async () => {
    const { page, supervisor } = await openScripted((script) =>
      script.push("workspace", workspace([node("a")])),
    );
    const attaches = () => supervisor.callsOf("window.attach").length;
    await eventually(attaches).toBe(1);
    supervisor.push(
      "workspace",
      workspace([node("a", { session: { ...node("a").session, run: "second" } })]),
    );
    await eventually(attaches).toBe(2);

    supervisor.dropConnections();
    await eventually(attaches).toBe(3);
    supervisor.print("a", "back again");
    await eventually(() => linesOf(nodeTitled(page, "a"))).toContain("back again");

    supervisor.closeStream("a", "elsewhere");
    await page.getByText("Opened elsewhere").waitFor();
    supervisor.dropConnections();
    await eventually(() => supervisor.callsOf("project.welcome")).toHaveLength(3);
    expect(attaches()).toBe(3);
    await button(page, "Attach again").click();
    await eventually(attaches).toBe(4);

    supervisor.close();
    await page.getByText("Reconnecting…").waitFor();
    await button(page, "Memory: no reading").waitFor();
  });

  test("a refusal fills the window until Try again, and a failed first start gives its reason", async () => {
    const { page, supervisor } = await openScripted((script) => {
      script.refusal = "The database is newer than this app.";
      script.answers["project.welcome"] = () => failure("tmux is not installed.");
    });
    await page.getByRole("alert").getByText("The database is newer than this app.").waitFor();
    supervisor.refusal = null;
    await button(page, "Try again").click();
    await page.getByRole("alert").getByText("tmux is not installed.").waitFor();
  });
});
