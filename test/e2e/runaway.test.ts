import { expect, test } from "vitest";
import { LOCAL } from "../../src/protocol/places.ts";
import { MB } from "../support/sandbox.ts";
import { describeIn } from "../support/windows.ts";
import { member, node, session, sweep, workspace } from "./samples.ts";
import { button, confirmation, eventually, pill, row, sheet } from "./screen.ts";
import { openScripted } from "./scripted.ts";

const process = { boot: "boot", pid: 7, start: 7 };
const growing = (paused: boolean) => ({
  id: "runaway 7",
  urgent: true,
  title: "job is growing fast in api",
  text: "Memory would run out in 2 min.",
  runaway: { machine: LOCAL, process, nodeId: "api", paused, isStray: false, pauseTerms: null },
});

describeIn("chromium", "the runaway guard and the history", () => {
  test("a runaway process can be paused, continued, ended alone or ignored", async () => {
    const { page, supervisor } = await openScripted((script) => {
      script.push("notices", [growing(false)]);
      script.answers["process.pause"] = ({ paused }) => {
        script.push("notices", [growing(paused)]);
        return { ok: true };
      };
      script.answers["machine.sweep"] = () =>
        sweep([session("api", { processes: [member(6), member(7, { parentPid: 6 })] })]);
    });
    await button(page, "Pause").click();
    await page.getByText("Paused: job is growing fast in api").waitFor();
    expect(await button(page, "Ignore").count()).toBe(0);
    await button(page, "Continue").click();
    await button(page, "Ignore").click();
    await eventually(() => supervisor.callsOf("profile.dismissNotice")).toEqual([{ noticeId: "runaway 7" }]);
    expect(supervisor.callsOf("process.pause").map(({ paused }) => paused)).toEqual([true, false]);

    await button(page, "End only it").click();
    await button(confirmation(page), "End process").click();
    await eventually(() => supervisor.callsOf("process.end")).toEqual([
      { machine: LOCAL, kind: "members", processes: [process] },
    ]);
  });

  test("a pause that lets a shell go on says so, and asks", async () => {
    const typed = {
      ...growing(false),
      runaway: { ...growing(false).runaway, pauseTerms: "It runs the rest of that line." },
    };
    const { page, supervisor } = await openScripted((script) => script.push("notices", [typed]));
    await button(page, "Pause…").click();
    await confirmation(page).getByText("It runs the rest of that line.").waitFor();
    expect(supervisor.callsOf("process.pause")).toEqual([]);
    await button(confirmation(page), "Pause, as Ctrl+Z does").click();
    await eventually(() => supervisor.callsOf("process.pause")).toHaveLength(1);
  });

  test("a row's sparkline opens that session's chart, with its events on it", async () => {
    const now = Date.now();
    const slept = {
      at: now - 60_000,
      action: "sleep",
      machine: LOCAL,
      by: "you",
      reason: "",
      bytes: null,
    } as const;
    const { page } = await openScripted((script) => {
      script.push("workspace", workspace([node("api")]));
      script.answers["machine.sweep"] = () => sweep([session("api")], [], { sweptAt: now });
      script.answers["machine.history"] = () => ({
        ok: true,
        used: [],
        sessions: [
          {
            name: "nt-api",
            socket: "node-terminal",
            title: "api",
            points: [
              [now - 600_000, 100 * MB],
              [now - 300_000, 900 * MB],
            ],
          },
        ],
      });
      script.answers["profile.log"] = () => ({
        ok: true,
        events: ["api", "other"].map((title) => ({ ...slept, name: `nt-${title}`, title })),
      });
    });
    await pill(page).click();
    await row(page, "api").getByTitle("Its memory over 10 min, at most 900 MB").click();
    const history = sheet(page, "History");
    await history.getByText("peak 900 MB").waitFor();
    await history.getByRole("img", { name: "Slept “api”, by you" }).waitFor();
    expect(await history.locator(".log tbody tr").allInnerTexts()).toEqual([
      expect.stringMatching(/api.*not measured/s),
    ]);
  });
});
