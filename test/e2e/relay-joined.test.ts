import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import type { Access } from "../../src/protocol/relays.ts";
import type { SessionStatus } from "../../src/protocol/status.ts";
import { startRelayHost } from "../support/relay.ts";
import { MB } from "../support/sandbox.ts";
import { describeIn } from "../support/windows.ts";
import { newSandbox } from "./app.ts";
import { expectAccessible } from "./axe.ts";
import { describeOverSsh, openWithProjects, tabs } from "./remote.ts";
import { GB, memoryAt, node, relay, session, status, sweep, unclaimed, workspace } from "./samples.ts";
import {
  button,
  confirmation,
  detail,
  eventually,
  inboxLines,
  inboxRow,
  nodeTitled,
  panel,
  pill,
  row,
  runCommand,
  sheet,
} from "./screen.ts";
import { openScripted } from "./scripted.ts";
import { ScriptedSupervisor } from "./scripted-supervisor.ts";

const [FULL, VIEW, ONE] = ["full@127.0.0.1", "view@127.0.0.1", "one@127.0.0.1"];
const SSH = "ssh@127.0.0.1";
const ENDED = { ok: true, ended: [], endedProcesses: [], freedBytes: MB, survivors: [], warnings: [] };

const refOf = (id: string, run: string, machine = "local") => ({ ...status(id).ref, run, machine });
const asking = (title: string, run: string, at = 1) =>
  status("a", { title, ref: refOf("a", run), turn: "needs-you", unread: { kind: "needs-you", at } });

function furnish(supervisor: ScriptedSupervisor, statuses: SessionStatus[]) {
  const nodes = statuses.flatMap(({ nodeId, title, ref }) =>
    nodeId ? node(nodeId, { title, session: ref }) : [],
  );
  const sessions = statuses.map(({ name, ref, title, nodeId, claim }) =>
    session(name.slice(3), { ref, title, nodeId, claim, ports: [3000] }),
  );
  supervisor.push("workspace", workspace(nodes));
  supervisor.push("sessions", statuses);
  Object.assign(supervisor.answers, {
    "turn.read": () => ({
      ...{ ok: true, reply: "So far so good.", question: `Run ${statuses[0]?.title}?`, questionId: "q" },
      ...{ asksPermission: true, options: [], warnings: [] },
    }),
    "turn.answer": () => ({ ok: true }),
    "prompt.send": () => ({ ok: true }),
    "session.markRead": () => ({ ok: true }),
    "session.end": () => ENDED,
    "session.preview": (asked) => ({
      ok: true,
      sessions: sessions.filter(({ ref }) => asked.sessions.some(({ run }) => run === ref.run)),
    }),
    "machine.sweep": ({ machine }) =>
      sweep(
        sessions.filter(({ ref }) => ref.machine === machine),
        [],
        { sweptAt: Date.now() },
      ),
    "process.cpu": () => ({ ok: true, usage: [] }),
  });
}

type Far = { access: Access; statuses: SessionStatus[]; machine?: string };

async function openWithRelays(own: SessionStatus[], wanted: Record<string, Far>) {
  const relays = Object.entries(wanted).map(([destination, { machine = destination }]) =>
    relay({ destination, machine }),
  );
  const { supervisor: home, page } = await openScripted((home) => {
    furnish(home, own);
    home.push("relays", relays);
    for (const [destination, { access, statuses }] of Object.entries(wanted)) {
      const far = Object.assign(new ScriptedSupervisor(), { access });
      furnish(far, statuses);
      far.push("memory", access === "project" ? {} : memoryAt(0.95));
      home.relays.set(destination, far);
    }
  });
  function cut(destination: string) {
    const far = home.relays.get(destination);
    const down = { link: "reconnecting", reason: "The link dropped.", seenAt: Date.now() - 300_000 } as const;
    home.push(
      "relays",
      relays.map((each) => (each.destination === destination ? { ...each, ...down } : each)),
    );
    far.refusal = "The link dropped.";
    far.dropConnections();
    return () => {
      far.refusal = null;
      home.push("relays", relays);
    };
  }
  return { home, page, cut, far: (destination: string) => home.relays.get(destination) };
}

const showTabOf = (page: Page, destination: string) =>
  button(tabs(page).getByRole("listitem").filter({ hasText: destination }), "shop").click();
const cards = (page: Page) => panel(page).locator(".machine-card");

function recordNotifications() {
  const raised: { title: string; tag: string }[] = [];
  class Recorded extends EventTarget {
    static permission = "granted";
    constructor(title: string, { tag }: { tag: string }) {
      super();
      raised.push({ title, tag });
    }
    close() {}
  }
  Object.assign(window, { raised, Notification: Recorded });
}

describeIn("chromium", "the sessions and machines of relays", () => {
  test("an answer, a reply and an ending go only to the supervisor of their row, whose ids are home's too", async () => {
    const { home, far, page, cut } = await openWithRelays([asking("ours", "1")], {
      [FULL]: { access: "full", statuses: [asking("theirs", "2", 2)] },
      [VIEW]: { access: "view", statuses: [asking("watched", "3")] },
    });
    const [full, view] = [far(FULL), far(VIEW)];
    await button(page, "2 need you").waitFor();
    expect(await page.title()).toMatch(/^\(2\)/);
    for (const title of ["ours", "theirs", "ours"]) {
      await button(page, "2 need you").click();
      await nodeTitled(page, title).waitFor();
    }
    await button(page, "Inbox").click();
    await eventually(() => inboxLines(page)).toEqual([
      "Needs you",
      "ours",
      "theirs",
      "Needs its owner",
      "watched",
    ]);
    await inboxRow(page, "theirs").getByText(FULL).waitFor();

    await inboxRow(page, "ours").click();
    await detail(page).getByLabel("Reply to ours").fill("for ours");
    await eventually(() => button(page, "Allow once").isEnabled()).toBe(true);
    await inboxRow(page, "theirs").click();
    // Home's question had been read, and this one has not.
    await page.keyboard.press("Control+Shift+Y");
    await detail(page).getByText("Run theirs?").waitFor();
    await detail(page).getByText(FULL).waitFor();
    await button(page, "Deny").click();
    await eventually(() => full.callsOf("turn.answer")).toEqual([
      { session: refOf("a", "2"), answer: "deny", questionId: "q" },
    ]);
    expect(await detail(page).getByLabel("Reply to theirs").inputValue()).toBe("");
    await detail(page).getByLabel("Reply to theirs").fill("for theirs");
    await page.keyboard.press("Enter");
    await eventually(() => full.callsOf("prompt.send")).toMatchObject([{ nodeId: "a", text: "for theirs" }]);
    await button(detail(page), "End").click();
    await confirmation(page).getByText(FULL).first().waitFor();
    await button(confirmation(page), /^End/).click();
    await eventually(() => full.callsOf("session.end")).toHaveLength(1);

    await inboxRow(page, "watched").click();
    await detail(page).getByText("Run watched?").waitFor();
    await detail(page).getByText("So far so good.").waitFor();
    expect(await detail(page).locator("button:visible, textarea").allInnerTexts()).toEqual(["Terminal"]);
    for (const key of ["Y", "X", "K"]) await page.keyboard.press(`Control+Shift+${key}`);
    await expectAccessible("a viewer's question", detail(page));

    for (const each of [home, full]) each.answers["closing.plan"] = () => ({ ok: true, closings: [] });
    await button(page, "Sleep idle").click();
    await eventually(() => [home, full, view].map((each) => each.callsOf("closing.plan").length)).toEqual([
      1, 1, 0,
    ]);

    await inboxRow(page, "theirs").click();
    await button(page, "Allow once").waitFor();
    await detail(page).getByLabel("Reply to theirs").fill("begun");
    cut(FULL);
    await detail(page).getByText(`${FULL} is out of reach, and was last seen 5 min ago.`).waitFor();
    await inboxRow(page, "theirs").locator("[data-unreachable=true]").waitFor();
    await page.getByText(`Not connected to ${FULL}.`).waitFor();
    await page.keyboard.type(" and ended");
    expect(await detail(page).getByLabel("Reply to theirs").inputValue()).toBe("begun and ended");
    const usable = await detail(page).locator("button:visible:enabled").allInnerTexts();
    expect(usable.filter(Boolean)).toEqual(["Terminal"]);
    await button(page, "1 needs you").waitFor();
    for (const name of ["turn.answer", "prompt.send", "session.markRead", "session.end"] as const)
      expect([...home.callsOf(name), ...view.callsOf(name)]).toEqual([]);
  });

  test("a session that several list is shown and announced once, and no relay hides a node of home", async () => {
    const theirs = status("b", { title: "theirs", turn: "idle" });
    const { home, far, page } = await openWithRelays([asking("ours", "1")], {
      [VIEW]: { access: "view", statuses: [theirs] },
      [FULL]: { access: "full", statuses: [asking("impostor", "1"), theirs] },
    });
    for (const each of [home, far(VIEW), far(FULL)])
      each.push("tokens", { shop: { input: 100, cached: 0, output: 0 } });
    await page.evaluate(recordNotifications);
    await button(page, "Sessions sidebar").click();
    await button(page, "Inbox").click();
    await eventually(() => inboxLines(page)).toEqual(["Needs you", "ours", "The rest", "theirs"]);
    await inboxRow(page, "theirs").getByText(FULL).waitFor();
    await page
      .getByRole("list", { name: `shop on ${FULL}` })
      .getByText("theirs")
      .waitFor();
    expect(await page.locator(".status-row").count()).toBe(2);
    await inboxRow(page, "ours").click();
    await button(page, "Allow once").click();
    await eventually(() => home.callsOf("turn.answer")).toHaveLength(1);
    expect(far(FULL).callsOf("turn.answer")).toEqual([]);

    far(FULL).push("sessions", [theirs]);
    await page.locator(".inbox-bar").getByText("200 tokens").waitFor();
    await page.getByLabel("Show").selectOption({ label: `shop on ${VIEW}` });
    await eventually(() => inboxLines(page)).toEqual(["The rest", "theirs"]);
    await page.locator(".inbox-bar").getByText("100 tokens").waitFor();

    const raised = () => page.evaluate<{ title: string; tag: string }[]>("raised");
    const finished = (id: string) => status(id, { turn: "idle", unread: { kind: "finished", at: 5 } });
    far(VIEW).push("sessions", [finished("b"), finished("only-watched")]);
    await inboxRow(page, "only-watched").waitFor();
    far(FULL).push("sessions", [finished("b")]);
    await eventually(raised).toMatchObject([{ title: `${FULL}: Claude Code finished` }]);
    home.push("sessions", [{ ...finished("b"), ref: refOf("b", "9") }]);
    await eventually(async () => new Set((await raised()).map(({ tag }) => tag)).size).toBe(2);
    far(FULL).push(
      "sessions",
      Array.from({ length: 50 }, (_, index) => finished(`flood${index}`)),
    );
    await eventually(raised).toHaveLength(11);

    await showTabOf(page, VIEW);
    await page.keyboard.press("Control+Shift+P");
    await sheet(page, "Command palette").getByRole("combobox").fill("anything");
    await eventually(() => home.callsOf("conversation.search")).toHaveLength(1);
    expect([far(VIEW), far(FULL)].flatMap((each) => each.callsOf("conversation.search"))).toEqual([]);
    await page.keyboard.press("Escape");
    await runCommand(page, `shop ${FULL} project`);
    await pill(page).getByText(FULL).waitFor();
  });

  test("a machine that is reached both ways is one, and each session is ended by the supervisor of its node", async () => {
    const overSsh = (id: string, changes = {}) => status(id, { ref: refOf(id, id, SSH), ...changes });
    const { home, far, page, cut } = await openWithRelays(
      [status("here"), overSsh("ours"), overSsh("theirs", unclaimed)],
      { [FULL]: { access: "full", machine: SSH, statuses: [status("ours", unclaimed), status("theirs")] } },
    );
    const full = far(FULL);
    const up = { link: "up", reason: null, reaperEntries: [] } as const;
    home.push("machines", [
      { id: "local", label: "workstation", destination: null, ...up },
      { id: SSH, label: SSH, destination: SSH, ...up },
    ]);
    await showTabOf(page, FULL);
    await pill(page).getByText(FULL).click();
    await row(page, "theirs").waitFor();
    expect(home.callsOf("machine.sweep")).toEqual([]);
    expect(await panel(page).locator("a[href*=localhost]").count()).toBe(0);

    await panel(page).getByLabel("All machines").click();
    await row(page, "ours").getByText(SSH).waitFor();
    await row(page, "theirs").getByText(FULL).waitFor();
    expect(await cards(page).allTextContents()).toEqual([
      expect.stringMatching(/workstation.*in 1 session/),
      expect.stringContaining("200 MB in 2 sessions"),
    ]);
    await expectAccessible("all machines with a relay", panel(page));

    for (const title of ["ours", "theirs"]) await page.getByLabel(`Select ${title}`).check();
    await button(page, "End selected").click();
    for (const title of ["ours", "theirs"])
      await button(confirmation(page).filter({ hasText: `“${title}”` }), /^End/).press("Enter");
    await panel(page).getByText(`On ${FULL}: Ended “theirs”`).waitFor();
    expect(home.callsOf("session.end")).toEqual([{ session: refOf("ours", "ours", SSH) }]);
    expect(full.callsOf("session.end")).toEqual([{ session: refOf("theirs", "theirs") }]);

    const mend = cut(FULL);
    await row(page, "nt-theirs").getByText(SSH).waitFor();
    expect(await cards(page).nth(1).textContent()).toContain("200 MB in 2 sessions");
    expect(await page.getByRole("region", { name: "Last seen" }).count()).toBe(0);
    await panel(page).getByLabel("All machines").click();
    await panel(page).getByText("It was last seen 5 min ago.").waitFor();
    expect(await panel(page).innerText()).not.toMatch(/\d [MG]B|workstation/);
    expect(await pill(page).textContent()).toBe(`${FULL}no readinglast seen 5 min ago`);
    mend();
    await row(page, "theirs").getByText("100 MB").waitFor();
  });

  test("a viewer sees figures and no actions, and a viewer of one project is told that there are none", async () => {
    const { far, page } = await openWithRelays([status("here")], {
      [VIEW]: { access: "view", statuses: [status("watched")] },
      [ONE]: { access: "project", statuses: [status("shared")] },
    });
    await showTabOf(page, VIEW);
    await pill(page).getByText(VIEW).click();
    await row(page, "watched").getByText("100 MB").waitFor();
    expect(await panel(page).getByRole("checkbox").count()).toBe(0);
    expect(await button(panel(page), /^(End|Sleep|Pin|Free|Adopt|:3000)/).count()).toBe(0);
    await page.keyboard.press("Escape");

    await showTabOf(page, ONE);
    await pill(page).getByText("memory not available").click();
    await panel(page).getByText("not available to a viewer of one project").waitFor();
    expect(await panel(page).getByRole("button").count()).toBe(0);
    expect(await panel(page).innerText()).not.toMatch(/Could not|\b0 |Measuring/);
    await expectAccessible("a panel that is not available", panel(page));

    await panel(page).getByLabel("All machines").click();
    await cards(page)
      .filter({ hasText: ONE })
      .getByText("not available to a viewer of one project")
      .waitFor();
    await row(page, "watched").waitFor();
    await page.getByLabel("Select here").check();
    expect(await button(page, /^Select all/).count()).toBe(0);
    await button(page, "Refresh").click();
    await eventually(() => far(VIEW).callsOf("machine.sweep")).toHaveLength(3);
    expect(await panel(page).getByRole("alert").count()).toBe(0);
    expect(far(ONE).callsOf("machine.sweep")).toEqual([]);
  });
});

describeOverSsh("a machine that is an SSH project, a relay and a view", () => {
  test("is counted once, and its sessions are ended through their own supervisors", {
    timeout: 90_000,
  }, async () => {
    const box = newSandbox();
    const host = await startRelayHost(box);
    await host.share("watch", "--view");
    await host.far.json("new", "--title", "theirs");
    const { core, page } = await openWithProjects(box, [host]);
    for (const destination of ["watch", host.alias]) await core.call("relay.add", { destination });
    await eventually(() => tabs(page).getByRole("listitem").count()).toBe(4);
    await button(page, "Inbox").click();
    await inboxRow(page, "theirs").getByText(host.alias, { exact: true }).waitFor();
    await eventually(async () =>
      (await page.locator(".inbox-title").allInnerTexts()).map((text) => text.trim()).sort(),
    ).toEqual(["here", "theirs", host.alias].sort());

    await button(tabs(page).getByRole("listitem").last(), "home").click();
    await pill(page).click();
    await panel(page).getByRole("textbox", { name: "Budget" }).fill("3G");
    await page.keyboard.press("Enter");
    await eventually(async () => (await host.far.json("budget")).limitBytes).toBe(3 * GB);
    expect((await box.json("budget")).limitBytes).not.toBe(3 * GB);
    await button(page, "Free memory…").click();
    await sheet(page, "Free memory").getByText("Nothing can be freed safely").waitFor();
    await button(page, "Cancel").click();
    await button(page, "History of theirs").click();
    await page.getByRole("dialog").getByText(`On ${host.alias}`, { exact: true }).waitFor();
    await page.keyboard.press("Escape");
    await panel(page).getByLabel("All machines").click();
    await cards(page).getByText("in 2 sessions").waitFor();
    expect(await cards(page).count()).toBe(2);
    await eventually(() => panel(page).getByText("Measuring…").count()).toBe(0);
    for (const title of [host.alias, "theirs"]) await page.getByLabel(`Select ${title}`).check();
    await button(page, "End selected").click();
    for (const title of [host.alias, "theirs"])
      await button(confirmation(page).filter({ hasText: `“${title}”` }), /^End/).press("Enter");
    await cards(page).getByText("No sessions").waitFor();
    await button(page, "Inbox").click();
    await eventually(() => inboxLines(page)).toEqual(["The rest", "here"]);
    expect((await host.far.json("status")).sessions).toEqual([]);
  });
});
