import { expect, test } from "vitest";
import type { ReplyOf } from "../../src/protocol/operations.ts";
import { MB } from "../support/sandbox.ts";
import { describeIn } from "../support/windows.ts";
import { member, session, sweep } from "./samples.ts";
import { button, confirmation, eventually, panel, pill, row } from "./screen.ts";
import { openScripted } from "./scripted.ts";

describeIn("chromium", "the panel's figures and choices", () => {
  test("CPU is unknown until it arrives, and is asked for once a sweep", async () => {
    let answer = (_: ReplyOf<"process.cpu">) => {};
    const rows = [session("a", { processes: [member(10)] }), session("b", { processes: [member(20)] })];
    const { page, supervisor } = await openScripted(({ answers }) => {
      answers["machine.sweep"] = () => sweep(rows, [], { strays: null });
      answers["process.cpu"] = () =>
        new Promise((resolve) => {
          answer = resolve;
        });
    });
    await pill(page).click();
    await panel(page).getByText("Strays could not be measured.").waitFor();
    await page.getByLabel("Sort by").selectOption("CPU");
    expect(await row(page, "b").locator(".cpu").innerText()).toBe("–");
    await eventually(() => supervisor.callsOf("process.cpu")).toHaveLength(1);
    answer({ ok: true, usage: [{ pid: 20, percent: 99.6 }] });
    await row(page, "b").getByText("100%").waitFor();
    expect(await panel(page).locator(".session-title").allInnerTexts()).toEqual(["b", "a"]);
    expect(supervisor.callsOf("process.cpu")).toHaveLength(1);
  });

  test("unticking a parent keeps what is below it, with its memory and its port", async () => {
    const processes = [
      member(10),
      member(20, { leftTree: true }),
      member(21, { leftTree: true, parentPid: 20, ports: [80] }),
    ];
    const shown = session("a", { processes, memoryBytes: 30 * MB, ports: [80] });
    const { page, supervisor } = await openScripted(({ answers }) => {
      answers["machine.sweep"] = () => sweep([shown]);
      answers["session.preview"] = () => ({ ok: true, sessions: [shown] });
    });
    await pill(page).click();
    await button(page, "End a").click();
    expect(await confirmation(page).innerText()).toMatch(/about 30 MB.*closes port 80/s);
    await page.getByRole("checkbox", { name: "job 20" }).uncheck();
    expect(await page.getByRole("checkbox", { name: "job 21" }).isChecked()).toBe(false);
    expect(await confirmation(page).innerText()).toMatch(/about 10 MB(?!.*closes)/s);
    await button(page, "End session").click();
    await eventually(() => supervisor.callsOf("session.end")[0]?.spare?.map(({ pid }) => pid)).toEqual([
      20, 21,
    ]);
  });

  test("a notice stays until the supervisor takes it back", async () => {
    const { page, supervisor } = await openScripted((script) => {
      script.push("notices", [{ id: "n", title: "<b>Title</b>", text: "Text." }]);
      script.answers["profile.dismissNotice"] = () => {
        script.push("notices", []);
        return { ok: true };
      };
    });
    await page.getByText("<b>Title</b>").waitFor();
    await button(page, "Dismiss").click();
    await page.getByText("<b>Title</b>").waitFor({ state: "detached" });
    expect(supervisor.callsOf("profile.dismissNotice")).toEqual([{ noticeId: "n" }]);
  });
});
