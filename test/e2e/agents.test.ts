import { expect, test } from "vitest";
import { failure } from "../../src/protocol/reply.ts";
import type { SessionStatus } from "../../src/protocol/status.ts";
import { describeIn } from "../support/windows.ts";
import { node, presence, session, status, sweep, unclaimed, workspace } from "./samples.ts";
import {
  button,
  confirmation,
  detail,
  eventually,
  inboxLines,
  inboxRow,
  keyboardIn,
  nodeTitled,
  panel,
  pill,
  sheet,
} from "./screen.ts";
import { openScripted } from "./scripted.ts";

async function openWith(statuses: SessionStatus[]) {
  const nodes = statuses.flatMap(({ nodeId, asleep }, index) => {
    const frame = { x: 0, y: index * 1000, width: 700, height: 320 };
    return nodeId ? [node(nodeId, { frame, state: asleep ? "asleep" : "live" })] : [];
  });
  const opened = await openScripted((script) => {
    script.push("workspace", workspace(nodes));
    script.push("sessions", statuses);
  });
  await nodeTitled(opened.page, nodes[0]?.title ?? "")
    .getByText("100 MB")
    .waitFor();
  return opened;
}

type Recorder = { raised: (EventTarget & { title: string })[] };

function recordNotifications() {
  const raised: Recorder["raised"] = [];
  class Recorded extends EventTarget {
    static permission = "granted";
    title: string;
    constructor(title: string) {
      super();
      this.title = title;
      raised.push(this);
    }
    close() {}
  }
  Object.assign(window, { raised, Notification: Recorded });
}

describeIn("chromium", "agents", () => {
  test("the header, the panel and a confirmation name the agent and its turn", async () => {
    const facts = { agent: presence({ unresumable: "It runs in its daemon." }), turn: "working" } as const;
    const { page, supervisor } = await openWith([status("a", facts)]);
    supervisor.answers["machine.sweep"] = () => sweep([session("a", facts)]);
    supervisor.answers["session.preview"] = () => ({ ok: true, sessions: [session("a", facts)] });
    await eventually(() => supervisor.callsOf("window.report").at(-1)).toMatchObject({ visible: true });

    await nodeTitled(page, "a").getByText("Claude Code working").waitFor();
    await button(page, "Claude Code cannot be slept").click();
    await page.getByText("It runs in its daemon.").waitFor();
    await page.keyboard.press("Escape");

    await pill(page).click();
    await panel(page).getByText("Claude Code working").waitFor();
    await button(page, "Processes of a").click();
    await panel(page).getByText("Conversation: talk-1").waitFor();
    await button(panel(page), "End a").click();
    await confirmation(page).getByText("Claude Code working").waitFor();
  });

  test("without a supervisor, no agent stays on working", async () => {
    const { page, supervisor } = await openWith([status("a", { turn: "working" })]);
    supervisor.close();
    await nodeTitled(page, "a").getByText("Claude Code turn unknown").waitFor();
    await nodeTitled(page, "a").getByText("not measured").waitFor();
  });

  test("the inbox sorts by turn, holds no terminal, and travels; the sidebar has orphans", async () => {
    const { page, supervisor } = await openWith([
      status("a", { turn: "working" }),
      status("b", { turn: "needs-you" }),
      status("c", { turn: "unknown" }),
      status("d", { asleep: true }),
      status("e", { ...unclaimed, projectId: null, turn: "idle" }),
    ]);
    await eventually(() => supervisor.streams.size).toBe(1);
    await button(page, "Inbox").click();
    await button(page, "Sessions sidebar").click();
    expect(await inboxLines(page)).toEqual(["Needs you", "b", "Working", "a", "The rest", "c", "d", "nt-e"]);
    await button(page.getByRole("list", { name: "Orphans" }), "Adopt nt-e").waitFor();
    await eventually(() => supervisor.streams.size).toBe(0);

    await inboxRow(page, "b").click();
    await button(detail(page), "Terminal").click();
    await keyboardIn(nodeTitled(page, "b"));
  });

  test("only a new unread mark notifies, a click travels, and the key visits each that needs you", async () => {
    const waiting = (id: string) => status(id, { turn: "needs-you", unread: { kind: "needs-you", at: 1 } });
    const { page, supervisor } = await openWith([status("a"), waiting("b"), status("c")]);
    await page.addInitScript(recordNotifications);
    await page.reload();
    await eventually(() => page.title()).toBe("(1) shop – Moorage");

    supervisor.push("sessions", [status("a"), waiting("b"), waiting("c")]);
    await eventually(() => page.title()).toBe("(2) shop – Moorage");
    const titles = await page.evaluate(() =>
      (window as unknown as Recorder).raised.map(({ title }) => title),
    );
    expect(titles).toEqual(["Claude Code needs you"]);
    await page.evaluate(() => (window as unknown as Recorder).raised[0]?.dispatchEvent(new Event("click")));
    await keyboardIn(nodeTitled(page, "c"));

    for (const next of ["b", "c"]) {
      await page.keyboard.press("Control+Shift+J");
      await keyboardIn(nodeTitled(page, next));
    }
  });

  test("closing takes only what it listed", async () => {
    const { page, supervisor } = await openWith(["s0", "s1", "s2"].map((id) => status(id, { turn: "idle" })));
    await button(page, "Inbox").click();

    const closings = (["close", "defer", "keep"] as const).map((action, index) => ({
      ...status(`s${index}`),
      action,
      reason: "A reason.",
    }));
    const targets = closings.slice(0, 2);
    supervisor.answers["closing.plan"] = () => ({ ok: true, closings });
    supervisor.answers["closing.run"] = () => ({ ok: true, closings: targets });
    supervisor.answers["closing.cancel"] = () => ({ ok: true });
    await button(page, "Sleep all").click();
    await confirmation(page).getByText("On workstation.").waitFor();
    await button(page, "Sleep 2 sessions").click();
    await page.getByText("Put 1 to sleep, deferred 1.").waitFor();
    expect(supervisor.callsOf("closing.run")).toEqual([
      { which: "all", sessions: targets.map(({ ref }) => ref) },
    ]);

    supervisor.push("sessions", [status("s1", { finishing: true })]);
    await button(page, "Cancel 1 finishing").click();
    await eventually(() => supervisor.callsOf("closing.cancel")).toEqual([{ sessions: [status("s1").ref] }]);
  });

  test("starts an installed agent, and resumes conversations once they can be read", async () => {
    const { page, supervisor } = await openWith([status("a"), status("b")]);
    const talk = { agent: "codex", label: "Codex", id: "talk-2", title: "Fix the cart" };
    const place = { nodeId: "b", projectId: "shop" };
    supervisor.answers["agent.installed"] = () => ({
      ok: true,
      agents: [{ name: "codex", label: "Codex" }],
    });
    supervisor.answers["node.create"] = () => ({ ok: true, ...place, name: "nt-b", warnings: [] });
    supervisor.answers["conversation.resume"] = () => ({ ok: true, ...place });
    supervisor.answers["conversation.list"] = ({ refresh }) =>
      refresh
        ? {
            ok: true,
            complete: true,
            indexing: null,
            warnings: [],
            total: 1,
            next: null,
            conversations: [{ ...talk, updatedAt: 0, live: false, nodeId: null }],
          }
        : failure("The store is locked.");

    await button(page, "New task").click();
    await sheet(page, "New task").getByLabel("Flags").fill(`-c 'a = "$B"' *.md`);
    await page.keyboard.press("Enter");
    await keyboardIn(nodeTitled(page, "b"));
    expect(supervisor.callsOf("node.create")).toMatchObject([
      { place: { projectId: "shop" }, agent: "codex", flags: ["-c", 'a = "$B"', "*.md"] },
    ]);

    await button(page, "Conversations").click();
    await page.getByText("The store is locked.").waitFor();
    await button(page, "Refresh").click();
    await button(page, "Resume Fix the cart").click();
    await keyboardIn(nodeTitled(page, "b"));

    supervisor.push("ended", [{ ...talk, project: "shop", endedAt: 0 }]);
    await button(page, "Recently ended").click();
    await button(page, "Resume Fix the cart").click();
    await eventually(() => supervisor.callsOf("conversation.resume")).toEqual([
      { agent: "codex", id: "talk-2", projectId: "shop" },
      { agent: "codex", id: "talk-2" },
    ]);
  });
});
