import { expect, test } from "vitest";
import type { ReplyOf } from "../../src/protocol/operations.ts";
import { failure } from "../../src/protocol/reply.ts";
import { MB } from "../support/sandbox.ts";
import { describeIn } from "../support/windows.ts";
import { GB, memoryAt, node, session, sweep, unclaimed, workspace } from "./samples.ts";
import { boxOf, button, confirmation, eventually, panel, pill, row } from "./screen.ts";
import { openScripted } from "./scripted.ts";

describeIn("chromium", "the pill and the panel", () => {
  test("the pill reveals its figure, tints, admits to no reading, and never sweeps", async () => {
    const { page, supervisor } = await openScripted(undefined, {
      viewport: { width: 900, height: 600 },
      reducedMotion: "no-preference",
    });
    const figure = button(page, "16.0 GB / 32.0 GB").getByText("16.0 GB");
    await figure.waitFor({ state: "attached" });
    expect(await figure.isVisible()).toBe(false);
    await pill(page).hover();
    await figure.waitFor();
    await page.mouse.move(400, 300);
    await figure.waitFor({ state: "hidden" });
    await button(page, "Zoom in").focus();
    await page.keyboard.press("Tab");
    await figure.waitFor();

    const [own, controls] = [await boxOf(pill(page)), await boxOf(page.locator(".canvas-controls"))];
    expect(own.x + own.width).toBeLessThan(controls.x);

    const tints = new Set<string>();
    for (const [used, name] of [
      [0.5, "16.0"],
      [0.75, "24.0"],
      [0.91, "29.1"],
    ] as const) {
      supervisor.push("memory", memoryAt(used));
      tints.add(
        await button(page, `${name} GB / 32.0 GB`).evaluate(
          (element) => getComputedStyle(element).backgroundColor,
        ),
      );
    }
    expect(tints.size).toBe(3);

    supervisor.push("memory", memoryAt(null));
    await button(page, "Memory: no reading").getByText("no reading").waitFor();
    // The figure may still be sliding out, which is a transition and no pulse.
    const pulses = await page.evaluate(() =>
      document
        .getAnimations()
        .filter((each) => each instanceof CSSAnimation)
        .map((each) => each.effect?.getTiming().iterations),
    );
    expect(pulses).toEqual([3]);
    expect(supervisor.callsOf("machine.sweep")).toEqual([]);
  });

  test("the panel shows one state at a time, and a total only with a measurement", async () => {
    let answer = (_: ReplyOf<"machine.sweep">) => {};
    const { page, supervisor } = await openScripted(({ answers }) => {
      answers["machine.sweep"] = () =>
        new Promise((resolve) => {
          answer = resolve;
        });
    });
    const text = async () =>
      (await panel(page).innerText())
        .replace(/Group by.*Idle time/s, "")
        .split(/\n+/)
        .slice(1);
    async function answerSweep(count: number, reply: ReplyOf<"machine.sweep">) {
      await eventually(() => supervisor.callsOf("machine.sweep")).toHaveLength(count);
      expect(await button(page, "Refresh").isDisabled()).toBe(true);
      answer(reply);
    }

    await pill(page).click();
    await eventually(text).toEqual(["workstation", "Measuring…"]);
    await answerSweep(
      1,
      sweep([session("a", { childCount: 3 })], ["One socket did not answer."], {
        sweptAt: Date.now() - 300_000,
      }),
    );
    await eventually(text).toEqual([
      "workstation",
      "read 5 min ago",
      "100 MB",
      "in 1 session",
      "Free memory…",
      "The machine’s memory could not be measured.",
      "One socket did not answer.",
      "a",
      "shop · +3 child processes",
      "It is being watched.",
      "–",
      "–",
      "–",
      "100 MB",
    ]);

    await button(page, "Refresh").click();
    await answerSweep(2, failure("tmux is not installed."));
    await eventually(text).toEqual(["workstation", "Could not measure", "tmux is not installed."]);

    await button(page, "Refresh").click();
    await answerSweep(3, sweep([], [], { sweptAt: Date.now() }));
    await eventually(text).toEqual([
      "workstation",
      "read just now",
      "Free memory…",
      "The machine’s memory could not be measured.",
      "No sessions",
      "Start a terminal, and what it holds will show here.",
    ]);

    await page.keyboard.press("Escape");
    await panel(page).waitFor({ state: "detached" });
    await pill(page).click();
    await eventually(text).toEqual(["workstation", "Measuring…"]);
    await page.mouse.click(900, 200);
    await panel(page).waitFor({ state: "detached" });
  });

  test("only an orphan can be adopted, and a thousand rows are all there but not all drawn", async () => {
    const rows = [
      session("orphan", unclaimed),
      session("theirs", { ...unclaimed, claim: "other-app", title: "<b>theirs</b>" }),
      session("unread", { ...unclaimed, claim: "unknown", memoryBytes: null, childCount: null }),
      ...Array.from({ length: 997 }, (_, index) => session(`job-${index}`, { memoryBytes: MB })),
    ];
    const { page } = await openScripted(({ answers }) => {
      answers["machine.sweep"] = () => sweep(rows);
    });
    await pill(page).click();
    await panel(page).getByText("At least 1.2 GB in 1000 sessions").waitFor();
    await row(page, "nt-orphan").getByText("no node").waitFor();
    await row(page, "<b>theirs</b>").getByText("other app").waitFor();
    expect(await button(page, /^Adopt/).getAttribute("aria-label")).toBe("Adopt nt-orphan");
    expect(await button(page, "nt-orphan").count()).toBe(0);

    expect(await panel(page).locator("li").count()).toBeLessThan(40);
    await row(page, "job-0").hover();
    await page.mouse.wheel(0, 100_000);
    await row(page, "job-996").waitFor();
    expect(await row(page, "nt-unread").innerText()).toMatch(/claim unknown.*not measured/s);
    expect(await button(page, /^Adopt/).count()).toBe(0);
  });

  test("the confirmation uses a fresh look-up, and a kill that did not land says so", async () => {
    const { page, supervisor } = await openScripted(({ answers }) => {
      answers["machine.sweep"] = () => sweep([session("a", unclaimed)]);
      answers["session.preview"] = () => ({
        ok: true,
        sessions: [session("a", { memoryBytes: 2 * GB, ports: [3000] })],
      });
      answers["session.end"] = () => failure("tmux did not answer.");
    });
    await pill(page).click();
    await button(page, "End nt-a").click();
    expect(await confirmation(page).innerText()).toMatch(
      /2\.0 GB\. Its node in “shop” goes with it.*port 3000/s,
    );
    await page.keyboard.press("Escape");
    await button(page, "End nt-a").click();
    await button(page, "Cancel").click();
    await button(page, "End nt-a").click();
    expect(supervisor.callsOf("session.end")).toEqual([]);

    await button(page, "End session").click();
    expect(await panel(page).getByRole("alert").innerText()).toMatch(
      /Could not end “nt-a”\s+tmux did not answer/,
    );
    expect(supervisor.callsOf("session.end")).toEqual([{ session: session("a").ref }]);
    await row(page, "nt-a").waitFor();
  });

  test("a node's × asks when it cannot see what is running", async () => {
    const { page, supervisor } = await openScripted((script) => {
      script.push("workspace", workspace([node("a")]));
      script.answers["session.preview"] = () => failure("The process table could not be read.");
    });
    await button(page, "End terminal a").click();
    expect(await confirmation(page).innerText()).toMatch(/could not be measured.*process table/s);
    expect(supervisor.callsOf("session.end")).toEqual([]);
  });
});
