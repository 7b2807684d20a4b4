import type { Locator } from "playwright-core";
import { expect, test } from "vitest";
import { until } from "../support/sandbox.ts";
import { newRemoteNode, REMOTE, startSshd } from "../support/sshd.ts";
import { installStandIns, ready, tell } from "../support/stand-ins.ts";
import { newSandbox } from "./app.ts";
import { expectAccessible } from "./axe.ts";
import { describeOverSsh, openTab, openWithProjects } from "./remote.ts";
import { boxOf, button, eventually, inboxLines, inboxRow, panel, pill, row } from "./screen.ts";

const SLOW = { timeout: 180_000 };
const LONG = "Move the checkout of the shop to the new payment provider, and keep the old one for refunds";

const isGrey = (element: Locator) =>
  element.evaluate((own) => {
    const greyed = own.closest("[data-unreachable=true]");
    return greyed !== null && getComputedStyle(greyed).filter === "grayscale(1)";
  });

/** The texts in an element that are printed over another. */
const overprinted = (element: Locator) =>
  element.evaluate((root) => {
    const leaves = [...root.querySelectorAll("*")].filter(
      (each) => !each.children.length && each.textContent?.trim(),
    );
    const boxes = leaves.map((leaf) => leaf.getBoundingClientRect());
    const overlap = (a: DOMRect, b: DOMRect) =>
      Math.min(a.right, b.right) - Math.max(a.left, b.left) > 2 &&
      Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 4;
    return leaves.flatMap((leaf, at) =>
      boxes.slice(at + 1).some((box) => overlap(boxes[at], box)) ? leaf.textContent : [],
    );
  });

describeOverSsh("a machine whose link is down", () => {
  test("keeps its sessions in every list, greyed and readable", SLOW, async () => {
    const sandbox = newSandbox();
    const remote = await startSshd(sandbox);
    const { far, wire, machine } = remote;
    installStandIns(far);
    await far.orphan("nt-orphan", undefined, REMOTE);
    const { page, core } = await openWithProjects(sandbox, [remote]);
    const agent = await newRemoteNode(core, remote, { command: ["claude"], title: LONG });
    const sleeper = await newRemoteNode(core, remote, { title: "sleeper" });
    await core.call("session.sleep", { session: sleeper.session });
    await ready(far, agent.session.name, 1, REMOTE);
    await tell(far, agent.session.name, ["hello", "ask"], REMOTE);
    await openTab(page, "far");
    await button(page, "Sessions sidebar").click();
    await page.keyboard.press("Control+Shift+I");
    await eventually(() => inboxLines(page)).toEqual(
      expect.arrayContaining(["Needs you", "nt-orphan", "sleeper"]),
    );
    const lines = (await inboxLines(page)).sort();
    await pill(page).click();
    await row(page, "nt-orphan").waitFor();

    wire.down();
    const lastSeen = panel(page).getByRole("region", { name: "Last seen" });
    await eventually(() => lastSeen.locator(".last-seen-title").allInnerTexts()).toEqual([
      "far",
      LONG,
      "nt-orphan",
    ]);
    expect([await isGrey(lastSeen), await isGrey(pill(page))]).toEqual([true, true]);
    expect(await panel(page).innerText()).not.toMatch(/\d .?B/);
    await page.getByRole("switch", { name: "All machines" }).click();
    await row(page, "here").first().waitFor();
    await lastSeen.getByText("nt-orphan").waitFor();
    await page.keyboard.press("Escape");

    const sidebar = page.getByRole("complementary", { name: "Sessions" });
    expect((await inboxLines(page)).sort()).toEqual(lines);
    for (const title of ["here", "far", LONG, "sleeper", "nt-orphan"])
      for (const list of [sidebar.locator(".status-title"), page.locator(".inbox-title")])
        expect([title, await isGrey(list.getByText(title, { exact: true }))]).toEqual([
          title,
          title !== "here",
        ]);
    expect(await inboxRow(page, "sleeper").innerText()).toContain("asleep when last seen");
    expect(await overprinted(sidebar)).toEqual([]);
    const remark = await boxOf(page.locator(".inbox").getByText("Not connected to far."));
    expect(remark.y + remark.height).toBeLessThan((await boxOf(pill(page))).y);
    await expectAccessible("link down", inboxRow(page, LONG).getByText("needs you when last seen"));

    await pill(page).click();
    await lastSeen.waitFor();
    wire.up();
    await core.call("machine.connect", { machine });
    await panel(page).locator(".session-title", { hasText: "nt-orphan" }).waitFor();
    await eventually(() => page.locator("[data-unreachable=true]").count()).toBe(0);
  });

  test("keeps them on a phone", SLOW, async () => {
    const sandbox = newSandbox();
    const remote = await startSshd(sandbox);
    const phone = { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true };
    const { page, core } = await openWithProjects(sandbox, [remote], phone);
    await Promise.all(Array.from({ length: 6 }, () => newRemoteNode(core, remote, { title: LONG })));
    await page.getByRole("combobox", { name: "Project" }).selectOption({ label: "far" });
    remote.wire.down();
    await eventually(() => page.locator(".inbox-row[data-unreachable=true]").count()).toBeGreaterThan(4);
    expect(await overprinted(page.locator(".inbox-row[data-unreachable=true] .inbox-facts").first())).toEqual(
      [],
    );
    await button(page.getByRole("navigation"), /Memory/).tap();
    await eventually(() => page.locator(".last-seen li").count()).toBe(7);
    expect(await overprinted(page.locator(".last-seen"))).toEqual([]);
  });

  test(
    "is tried at once when its project is entered, unless it was disconnected on purpose",
    SLOW,
    async () => {
      const sandbox = newSandbox();
      const remote = await startSshd(sandbox);
      const { wire, machine } = remote;
      const { page, core } = await openWithProjects(sandbox, [remote]);
      wire.down();
      await until(() => core.link(machine) === "reconnecting");
      // After so many failures, its own next try is most of a minute away.
      for (let failures = 0; failures < 7; failures++)
        expect((await core.client.call("machine.connect", { machine })).ok).toBe(false);
      wire.up();
      await openTab(page, "far");
      await until(() => core.link(machine) === "up");

      const figure = pill(page).getByText(/B \/ .+B$/);
      await figure.waitFor({ state: "attached" });
      expect(await figure.isVisible()).toBe(false);
      await pill(page).hover();
      await figure.waitFor();

      await openTab(page, "here");
      await core.call("machine.disconnect", { machine });
      const { connections } = wire;
      await openTab(page, "far");
      await pill(page).getByText("no reading").waitFor();
      expect([core.link(machine), wire.connections]).toEqual(["off", connections]);
    },
  );
});
