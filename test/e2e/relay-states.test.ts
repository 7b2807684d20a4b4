import type { Locator, Page } from "playwright-core";
import { expect, test } from "vitest";
import { failure } from "../../src/protocol/reply.ts";
import { describeIn } from "../support/windows.ts";
import { expectAccessible } from "./axe.ts";
import { tabs } from "./remote.ts";
import { memoryAt, node, project, relay, session, status, workspace } from "./samples.ts";
import {
  boxOf,
  button,
  confirmation,
  drag,
  eventually,
  keyboardIn,
  linesOf,
  nodes,
  nodeTitled,
  pill,
  runCommand,
  sheet,
} from "./screen.ts";
import { openScripted } from "./scripted.ts";
import { ScriptedSupervisor } from "./scripted-supervisor.ts";

/** Each has the machine "local", the project "shop" and the node "a", in the same run. */
function furnish(supervisor: ScriptedSupervisor, title: string, usedFraction: number) {
  supervisor.push("workspace", workspace([node("a", { title })]));
  supervisor.push("sessions", [status("a", { title })]);
  supervisor.push("memory", memoryAt(usedFraction));
  supervisor.answers["session.preview"] = () => ({ ok: true, sessions: [session("a", { title })] });
}

async function openWithRelay(
  arrange: (far: ScriptedSupervisor, home: ScriptedSupervisor) => void = () => {},
) {
  const far = new ScriptedSupervisor();
  const { supervisor: home, page } = await openScripted((home) => {
    furnish(home, "ours", 0.5);
    furnish(far, "theirs", 0.95);
    home.relays.set("far", far);
    home.push("relays", [relay()]);
    arrange(far, home);
  });
  const [ourTab, theirTab] = [0, 1].map((index) => tabs(page).getByRole("listitem").nth(index));
  const [ours, theirs] = [nodeTitled(page, "ours"), nodeTitled(page, "theirs")];
  return { home, far, page, ourTab, theirTab, ours, theirs };
}

const show = (tab: Locator) => button(tab, "shop").click();
const textOf = async (terminal: Locator) => (await linesOf(terminal)).join("");
const clipboardOf = (page: Page) => page.evaluate(() => navigator.clipboard.readText());
const copying = (text: string) => `\x1b]52;c;${btoa(text)}\x07`;

async function chooseInMenu(page: Page, item: string) {
  await button(page, "Actions for shop on far").click();
  await page.getByRole("menuitem", { name: item }).click();
}

describeIn("chromium", "a relay's tab", () => {
  test("shares every id with home, and neither state nor calls cross", async () => {
    const { home, far, page, ourTab, theirTab, ours, theirs } = await openWithRelay();
    await eventually(() => home.streams.has("a")).toBe(true);
    home.print("a", "from ours");
    await eventually(() => textOf(ours)).toBe("from ours");
    await theirTab.getByText("far", { exact: true }).waitFor();
    expect(far.callsOf("window.report").filter(({ activeProjectId }) => activeProjectId)).toEqual([]);

    await page.keyboard.press("Control+Shift+PageDown");
    await eventually(() => [home.streams.has("a"), far.streams.has("a")]).toEqual([false, true]);
    far.print("a", "from theirs");
    await eventually(() => textOf(theirs)).toBe("from theirs");
    expect(await tabs(page).locator("[aria-current]").count()).toBe(1);
    expect(await pill(page).getAttribute("data-level")).toBe("critical");
    await eventually(() => home.callsOf("window.report").at(-1)).toMatchObject({
      activeProjectId: null,
      readable: [],
    });
    await eventually(() => far.callsOf("window.report").at(-1)).toMatchObject({
      activeProjectId: "shop",
      readable: ["a"],
    });

    far.answers["session.end"] = () => failure("It would not end.");
    await button(theirs, "End terminal theirs").click();
    await confirmation(page).getByText("On far").waitFor();
    await button(confirmation(page), "End session").click();
    await page.locator(".toasts .message", { hasText: "It would not end." }).getByText("On far").waitFor();

    // Its settings are its own, but not the theme.
    await button(page, "Settings").click();
    const settings = sheet(page, "Settings");
    await settings.getByLabel("Memory for sessions").fill("6G");
    await page.keyboard.press("Enter");
    expect(await settings.getByLabel("Theme", { exact: true }).count()).toBe(0);
    await settings.getByLabel("Settings of").selectOption("home");
    await settings.getByLabel("Theme", { exact: true }).selectOption("dark");
    await page.keyboard.press("Escape");
    await runCommand(page, "Theme: light");
    await eventually(() => home.callsOf("profile.setSetting").map(({ value }) => value)).toEqual([
      "dark",
      "light",
    ]);
    expect(far.callsOf("profile.setSetting")).toEqual([{ name: "budget.memory", value: "6G" }]);

    // The editor opens here.
    home.answers["machine.find"] = () => ({ ok: true, machine: "me@far", label: "me@far" });
    await chooseInMenu(page, "Open in editor");
    await eventually(() => home.callsOf("editor.open")).toEqual([{ machine: "me@far", path: "/srv/shop" }]);

    far.closeStream("a", "elsewhere");
    await theirs.getByText("Opened elsewhere").waitFor();
    await show(ourTab);
    await eventually(() => home.streams.has("a")).toBe(true);
    far.push("notices", [{ id: "full", title: "The disk is full", text: "Free some of it.", urgent: true }]);
    await page.locator(".banners .message", { hasText: "The disk is full" }).getByText("On far").waitFor();
    await expectAccessible("a relay's tab and notice", theirTab);

    expect([
      ...home.callsOf("session.preview"),
      ...home.callsOf("session.end"),
      ...far.callsOf("editor.open"),
    ]).toEqual([]);
  });

  test("gets neither the clipboard nor the keyboard unasked, and cannot break the tabs", async () => {
    const { home, far, page, ourTab, theirTab, ours, theirs } = await openWithRelay();
    await show(theirTab);
    await eventually(() => far.streams.has("a")).toBe(true);
    await page.evaluate(() => navigator.clipboard.writeText("mine"));
    await theirs.locator(".xterm-screen").click();
    far.print("a", copying("unasked") + copying("again"));
    const offer = page.locator(".toasts .message", { hasText: "for your clipboard" });
    await offer.getByText("“unasked”").waitFor();
    expect(await clipboardOf(page)).toBe("mine");
    await button(offer, "Copy").click();
    await eventually(() => clipboardOf(page)).toBe("unasked");

    const { x, y } = await boxOf(theirs.locator(".xterm-screen"));
    const pane = {
      id: "%1",
      left: 0,
      top: 0,
      width: 80,
      height: 24,
      historyLines: 0,
      isActive: true,
      isFullScreen: true,
    };
    const dragWhere = async (takesMouse: boolean) => {
      far.answers["node.panes"] = () => ({ ok: true, panes: [{ ...pane, takesMouse }] });
      const asked = far.callsOf("node.panes").length;
      await eventually(async () => {
        await page.mouse.move(x + 9, y + 5);
        await page.mouse.move(x + 5, y + 5);
        return far.callsOf("node.panes").length;
      }).toBeGreaterThan(asked);
      await drag(page, { x: x + 5, y: y + 5 }, { x: 80, y: 0 });
    };
    // The window copies its own selections, so they give the other side no leave to.
    await dragWhere(false);
    far.print("a", `${copying("swapped")}-`);
    await eventually(() => textOf(theirs)).toBe("-");
    expect(await clipboardOf(page)).toBe("unasked");
    await dragWhere(true);
    await eventually(() => far.reported).toMatch(/m$/);
    far.print("a", `${copying("selected")}${copying("smuggled")}\rdone`);
    await eventually(() => textOf(theirs)).toBe("done");
    await eventually(() => clipboardOf(page)).toBe("selected");

    // It answers a request late, and then loses its tab and gets it back, while the user types at home.
    let answer = () => {};
    far.answers["node.create"] = () =>
      new Promise((resolve) => {
        answer = () => resolve({ ok: true, nodeId: "a", projectId: "shop" } as never);
      });
    await button(page, "New terminal").click();
    await eventually(() => far.callsOf("node.create")).toHaveLength(1);
    far.push("workspace", workspace([], [project({ open: false })]));
    await eventually(() => home.streams.has("a")).toBe(true);
    await page.keyboard.type("meant for far");
    await ours.locator(".xterm-screen").click();
    await page.keyboard.type("sec");
    furnish(far, "theirs", 0.95);
    answer();
    far.push("guests", { connected: [], cutOff: [{ key: "k", name: "sam", at: 1e18 }] });
    await button(page, "1 guest cut off").waitFor();
    await keyboardIn(ours);
    await page.keyboard.type("ret");
    await eventually(() => [home.typed, far.typed]).toEqual(["secret", ""]);
    expect(await ourTab.getAttribute("data-active")).toBe("true");

    // No date is that late, so it cannot be drawn.
    await button(page, "1 guest cut off").click();
    await page.getByRole("img", { name: "could not be drawn" }).waitFor();
    await chooseInMenu(page, "Forget relay…");
    await button(confirmation(page), "Forget relay").click();
    await eventually(() => home.callsOf("relay.forget")).toEqual([{ destination: "far" }]);
    home.push("relays", []);
    await eventually(() => tabs(page).getByRole("listitem").count()).toBe(1);
    expect(await page.getByRole("img", { name: "could not be drawn" }).count()).toBe(0);
  });

  test("leads no key elsewhere when its project goes, or its link drops under the palette", async () => {
    const other = project({ id: "other", name: "other" });
    const beside = node("b", { title: "beside", projectId: "other" });
    const { home, far, page, theirTab, theirs } = await openWithRelay((far) =>
      far.push("workspace", workspace([node("a", { title: "theirs" }), beside], [project(), other])),
    );
    await show(theirTab);
    await theirs.locator(".xterm-screen").click();
    far.push("workspace", workspace([beside], [other]));
    await eventually(() => far.streams.has("b")).toBe(true);
    await page.keyboard.type("rest of a line");

    await page.keyboard.press("Control+Shift+P");
    await page.keyboard.type("beside");
    home.relays.clear();
    far.dropConnections();
    await page.getByText("Out of reach").first().waitFor();
    expect(await page.getByRole("combobox").inputValue()).toBe("beside");
    expect([home.typed, far.typed]).toEqual(["", ""]);
  });

  test("says why it is out of reach and since when, and comes back by itself", async () => {
    const away = relay({ projects: [project()], seenAt: Date.now() - 3 * 3600_000 });
    const { home, far, page, theirTab, theirs } = await openWithRelay((far, home) => {
      far.refusal = "Moorage is not running on far. Start it there.";
      home.push("relays", [away]);
    });
    await show(theirTab);
    await page.getByText(/Start it there\.\s+It was last heard from 3.*ago/).waitFor();
    expect([
      await nodes(page).count(),
      await button(page, /Restart|New terminal|Start a terminal/).count(),
    ]).toEqual([0, 0]);

    far.refusal = null;
    await eventually(() => far.streams.has("a")).toBe(true);
    await theirs.locator(".xterm-screen").click();

    home.relays.clear();
    home.push("relays", [{ ...away, link: "reconnecting", reason: "The link broke." }]);
    far.dropConnections();
    await page.locator(".banners").getByText("The link broke.").waitFor();
    await theirs.getByText("Out of reach").waitFor();
    await page.keyboard.type("lost");
    expect(await page.getByText("Reconnecting…").count()).toBe(0);
    await expectAccessible("a relay that is out of reach", theirTab);

    home.relays.set("far", far);
    home.answers["relay.connect"] = () => {
      home.push("relays", [away]);
      return { ok: true, isAgent: false };
    };
    // Its own next try may come first.
    await button(page.locator(".banners"), "Try again").evaluateAll(([again]: HTMLElement[]) =>
      again?.click(),
    );
    await theirs.locator(".xterm-screen").waitFor();
    expect([home.typed, far.typed, ...far.callsOf("machine.connect")]).toEqual(["", ""]);
  });

  test("offers a viewer nothing but looking, at the session's own size", async () => {
    const { far, page, theirTab, theirs } = await openWithRelay((far) => {
      far.access = "project";
      const asleep = node("b", { state: "asleep", frame: { x: 600, y: 0, width: 560, height: 320 } });
      far.push("workspace", workspace([node("a", { title: "theirs" }), asleep]));
      far.answers["node.screen"] = () => ({ ok: true, text: "last words" }) as never;
    });
    await show(theirTab);
    await theirTab.getByText("view only").waitFor();
    await eventually(() => far.streams.has("a")).toBe(true);
    far.tellSize("a", 160, 40);
    far.print("a", `\x1b[?1002h\x1b[?1006hwatched ${"x".repeat(149)}end`);
    await eventually(async () => (await linesOf(theirs)).map(({ length }) => length)).toEqual([
      160,
      ...Array(39).fill(0),
    ]);
    const [screen, frame] = [await boxOf(theirs.locator(".xterm-screen")), await boxOf(theirs)];
    expect(screen.x + screen.width).toBeLessThan(frame.x + frame.width);
    expect(screen.y + screen.height).toBeLessThan(frame.y + frame.height);

    await page.mouse.dblclick(screen.x + 4, screen.y + 2);
    await page.keyboard.press("Control+Shift+C");
    await eventually(() => clipboardOf(page)).toBe("watched");
    await page.keyboard.type("ls\n");
    for (const key of ["T", "W", "F", "D", "A"]) await page.keyboard.press(`Control+Shift+${key}`);
    await nodeTitled(page, "b").locator(".sleeping-screen").click();
    await page.keyboard.type("hi\n");
    await page.keyboard.press("ArrowDown");
    await page.mouse.dblclick(640, 600);
    await drag(page, { x: 640, y: 600 }, { x: 0, y: 60 });
    await eventually(async () => (await boxOf(theirs)).y).toBeGreaterThan(frame.y + 40);

    const labels = await nodes(page)
      .getByRole("button")
      .evaluateAll((all) => all.map(({ ariaLabel }) => ariaLabel));
    expect(labels).toEqual(["Maximise theirs", "Maximise b"]);
    await button(page, "Actions for shop on far").click();
    expect(
      (await page.getByRole("menuitem").allTextContents()).map((text) => text.trim().split(" ")[0]),
    ).toEqual(["Close", "Disconnect", "Forget"]);
    expect(await page.locator(".toasts .message, .composer, .dialog").count()).toBe(0);
    expect([far.typed, ...far.namesCalled()]).toEqual(["", "node.screen", "window.attach"]);
  });
});
