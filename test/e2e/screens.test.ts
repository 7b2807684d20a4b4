import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Locator, Page } from "playwright-core";
import { expect, test } from "vitest";
import { History } from "../../src/core/store/history.ts";
import { openProfile } from "../../src/core/store/profile.ts";
import { openSqlite } from "../../src/core/store/sqlite.ts";
import { connect, superviseHere } from "../support/client.ts";
import { onPath } from "../support/on-path.ts";
import { describeWith } from "../support/programs.ts";
import { makeRepository } from "../support/repository.ts";
import { MB, type Sandbox, until } from "../support/sandbox.ts";
import { REMOTE, startSshd } from "../support/sshd.ts";
import { describeIn, EDITIONS, type Edition, launch } from "../support/windows.ts";
import { newSandbox } from "./app.ts";
import {
  activeTab,
  boxOf,
  button,
  confirmation,
  eventually,
  nodeTitled,
  panel,
  pill,
  row,
  runCommand,
  sheet,
} from "./screen.ts";

const SLOW = { timeout: 120_000 };
const MINUTE = 60_000;
const FOLDERS = [
  "work/app",
  "play/app",
  "customer-portal-frontend",
  "billing",
  "infrastructure-as-code",
  "documentation",
];
const RENAMED = "dev servers of the customer portal";
const NAMESAKE = "Claude Code 1";
const listener = (ports: number) =>
  `perl -MIO::Socket::INET -e '@s = map IO::Socket::INET->new(Listen => 1, LocalAddr => "127.0.0.1"), 1..${ports}; sleep 600'`;

/** What a Moorage that has been off for two minutes has left. */
function recordEarlier(sandbox: Sandbox, name: string): void {
  const database = openSqlite(openProfile(sandbox.env).database);
  const history = new History(database);
  for (const minutesAgo of [3, 2.5, 2])
    history.record("local", [{ name, title: "servers", bytes: 3 * MB }], Date.now() - minutesAgo * MINUTE);
  database
    .prepare("INSERT INTO events VALUES (NULL, ?, 'end', 'local', 'nt-old', 'this morning', 'you', '', NULL)")
    .run(Date.now() - 180 * MINUTE);
  database.close();
}

/** Six projects, of which two are called `app`, and three have a node of one title. */
async function openCrowded(edition: Edition) {
  const sandbox = newSandbox();
  sandbox.write("profile/settings.json", '{ "reaper": { "minAvailableMb": 1, "psiFullAvg60": 100 } }');
  const before = await superviseHere(sandbox);
  const projects: string[] = [];
  for (const path of FOLDERS) {
    const folder = join(sandbox.home, path);
    mkdirSync(folder, { recursive: true });
    projects.push((await before.call("project.create", { machine: "local", folder })).projectId);
  }
  const add = (project: number, title: string, more = {}) =>
    before.call("node.create", { place: { projectId: projects[project] }, title, ...more });
  const at = (offset: number) => ({ frame: { x: offset, y: offset, width: 420, height: 260 } });
  const made = {
    first: await add(0, NAMESAKE, at(0)),
    servers: await add(0, "servers", at(60)),
    exits: await add(0, "exits", at(120)),
    played: await add(1, NAMESAKE),
    leaky: await add(3, NAMESAKE),
  };
  await sandbox.type(made.servers.name, listener(6));
  await sandbox.type(made.leaky.name, `setsid -f ${listener(1)}`);
  for (const socket of ["node-terminal", "nodeterm-rmt"]) await sandbox.orphan("nt-twin", undefined, socket);
  await until(async () => (await before.sweep()).sessions.flatMap(({ ports }) => ports).length === 7);
  await before.stop();
  recordEarlier(sandbox, made.servers.name);

  const { page } = await launch(edition, sandbox);
  await page.setViewportSize({ width: 1280, height: 900 });
  return { sandbox, page, projects, made, core: await connect(sandbox) };
}

type Crowd = Awaited<ReturnType<typeof openCrowded>>;

/** It lies within the window and within all that clips it, and so does its text within it. */
const isWhole = (target: Locator) =>
  target.evaluate(async (element) => {
    const ratio = await new Promise<number>((resolve) =>
      new IntersectionObserver(([entry]) => resolve(entry.intersectionRatio)).observe(element),
    );
    return (
      ratio > 0.99 &&
      element.scrollWidth <= element.clientWidth + 1 &&
      element.scrollHeight <= element.clientHeight + 1
    );
  });
const expectWhole = (target: Locator) =>
  expect.poll(() => isWhole(target), { message: `${target}` }).toBe(true);

async function close(page: Page, layer: Locator): Promise<void> {
  await page.keyboard.press("Escape");
  await layer.waitFor({ state: "detached" });
}

async function expectLogged(page: Page, line: RegExp): Promise<void> {
  await runCommand(page, "History");
  const history = sheet(page, "History");
  await eventually(async () => {
    await button(history, "Refresh the history").click();
    const rows = await history.locator(".log tbody tr").allInnerTexts();
    return rows.filter((text) => line.test(text.replace(/\s+/g, " ")));
  }).toHaveLength(1);
  await close(page, history);
}

async function reloadKeepsOrderAndProject({ page, core, projects }: Crowd) {
  for (const title of ["servers", NAMESAKE]) await nodeTitled(page, title).focus();
  const topAt = async (title: string) => {
    const { x, y, width, height } = await boxOf(nodeTitled(page, title));
    const find = ([x, y]: number[]) =>
      document.elementFromPoint(x, y)?.closest(".react-flow__node")?.ariaLabel;
    return page.evaluate(find, [x + width - 20, y + height - 20]);
  };
  // As another window does when it goes to a project.
  await core.call("project.update", { projectId: projects[1], active: true });
  await page.reload();
  expect(await activeTab(page)).toBe("app (work)");
  await eventually(async () => [await topAt(NAMESAKE), await topAt("servers")]).toEqual([
    NAMESAKE,
    "servers",
  ]);
}

async function namesakesAreToldApart({ page, core, sandbox, made }: Crowd) {
  await sandbox.type(made.exits.name, "exit 3");
  await sandbox.tmux("node-terminal", "kill-session", "-t", `=${made.leaky.name}`);
  await until(() => core.node(made.exits.nodeId).state === "exited");
  await pill(page).click();
  await panel(page).getByText("read just now").waitFor();
  await panel(page).getByLabel("Group by").selectOption("Project");
  await eventually(async () => (await panel(page).locator(".group-title").allInnerTexts()).sort()).toEqual([
    `${NAMESAKE} in billing`,
    "No project",
    "Strays",
    "app (play)",
    "app (work)",
  ]);
  await panel(page).getByLabel("Group by").selectOption("Session");
  await panel(page).getByPlaceholder("Filter").fill("exits");
  await row(page, "exits").getByText("exited", { exact: true }).waitFor();
  expect(await row(page, "exits").innerText()).not.toContain("0 B");
  await panel(page).getByPlaceholder("Filter").fill(NAMESAKE);

  await button(page, `End ${NAMESAKE} in app (play)`).click();
  await confirmation(page).getByText(`End “${NAMESAKE} in app (play)”?`).waitFor();
  await button(confirmation(page), "End session").click();
  await panel(page).getByText(`Ended “${NAMESAKE} in app (play)”`).waitFor();

  await button(page, `End the strays of ${NAMESAKE} in billing`).click();
  await eventually(() => confirmation(page).innerText()).toMatch(
    /End 1 stray of “Claude Code 1 in billing”.*perl -MIO.*port \d+/s,
  );
  const { steps } = await core.call("free.plan", { machine: "local", bytes: MB });
  expect(steps).toMatchObject([
    {
      origin: `${NAMESAKE} in billing`,
      commands: [expect.stringContaining("perl")],
      ports: [expect.any(Number)],
    },
  ]);
  await button(confirmation(page), "End 1 stray").click();
  await panel(page).getByText("Ended 1 stray").waitFor();
  await close(page, panel(page));
}

async function historyShowsWhatWasMeasured({ page, core, made }: Crowd) {
  await core.call("node.rename", { nodeId: made.servers.nodeId, title: RENAMED });
  await until(
    async () => (await core.call("machine.history", { machine: "local", since: 0 })).sessions.length > 1,
  );
  await pill(page).click();
  const line = row(page, RENAMED).locator(".sparkline path:not(.sparkline-zero)");
  expect((await line.getAttribute("d"))?.match(/M/g)).toHaveLength(2);
  await close(page, panel(page));

  await runCommand(page, "History");
  const history = sheet(page, "History");
  await eventually(() => history.getByLabel("Show").locator("option").allInnerTexts()).toEqual(
    expect.arrayContaining([RENAMED, "nt-twin (node-terminal)", "nt-twin (nodeterm-rmt)"]),
  );
  const logged = () => history.locator(".log tbody tr").allInnerTexts();
  await eventually(logged).toContainEqual(expect.stringContaining("this morning"));
  await history.getByLabel("Period").selectOption("Last hour");
  await eventually(logged).toHaveLength(4);
  expect((await logged()).map((text) => text.replace(/\s+/g, " "))).toEqual(
    expect.arrayContaining(
      [
        /Exited exits .*The shell exited/,
        /Lost Claude Code 1 in billing/,
        /Ended Claude Code 1 in app \(play\)/,
        /Ended Claude Code 1 in billing .*Its strays: perl/,
      ].map((pattern) => expect.stringMatching(pattern)),
    ),
  );
  const { sessions } = await core.sweep();
  const twin = sessions.find(({ name, socket }) => name === "nt-twin" && socket === "nodeterm-rmt");
  await core.call("session.end", { session: twin.ref });
  await button(history, "Refresh the history").click();
  await history.getByLabel("Show").selectOption("nt-twin (nodeterm-rmt)");
  await eventually(logged).toEqual([expect.stringMatching(/Ended\s+nt-twin \(nodeterm-rmt\)/)]);
  await history.getByLabel("Show").selectOption("nt-twin (node-terminal)");
  await eventually(logged).toEqual([]);
  await history.getByLabel("Show").selectOption("The whole machine");
  await page.setViewportSize({ width: 640, height: 900 });
  await expectWhole(history.getByRole("columnheader", { name: "Gave back" }));
  await close(page, history);
}

async function escapeSavesASetting({ page, sandbox }: Crowd) {
  for (const [label, value] of [
    ["Font size", "15"],
    ["Shell", "/no/such/zsh"],
  ]) {
    await button(page, "Settings").click();
    await sheet(page, "Settings").getByLabel(label, { exact: true }).fill(value);
    await close(page, sheet(page, "Settings"));
  }
  await page.locator(".toasts").getByText("The shell /no/such/zsh does not exist").waitFor();
  const file = readFileSync(join(sandbox.profile, "settings.json"), "utf8");
  expect(JSON.parse(file).terminal).toEqual({ fontSize: 15 });
  await button(page.locator(".toasts"), "Dismiss").click();
}

async function everythingCanBeReached({ page, core }: Crowd) {
  for (const [width, project] of [
    [1280, null],
    [900, "documentation"],
    [640, "app (work)"],
  ] as const) {
    await page.setViewportSize({ width, height: 900 });
    await expectWhole(button(page, "Settings"));
    if (project) {
      await button(page, "All 6 projects").click();
      await page.getByRole("menuitem", { name: project }).click();
    }
    await expectWhole(button(page.getByRole("navigation"), project ?? "documentation"));
  }

  await pill(page).click();
  await expectWhole(button(panel(page), RENAMED));
  await button(panel(page), "6 ports").click();
  const links = await sheet(page, "Ports").getByRole("link").all();
  expect(links).toHaveLength(6);
  for (const link of links) await expectWhole(link);

  const { processes } = (await core.sweep()).sessions.find(({ title }) => title === RENAMED);
  const { boot, pid, start } = processes.find(({ ports }) => ports.length > 0);
  await core.call("process.pause", { machine: "local", process: { boot, pid, start }, paused: true });
  await page.setViewportSize({ width: 375, height: 700 });
  const banner = page.locator(".phone .banners .message");
  for (const part of [banner.locator(".message-body"), button(banner, "End only it")])
    await expectWhole(part);
  expect((await boxOf(banner.locator(".message-body"))).width).toBeGreaterThan(280);
}

async function oneProcessIsLoggedWithItsSession({ page }: Crowd) {
  await page.setViewportSize({ width: 1280, height: 900 });
  await page.locator(".top-bar").waitFor();
  await button(page, "End only it").click();
  await button(confirmation(page), /^End/).click();
  await expectLogged(page, new RegExp(`Ended ${RENAMED} .*Only perl`));
}

for (const edition of EDITIONS) {
  describeIn(edition, "the screens", () => {
    test("name, draw and keep things as the user knows them, at every width", SLOW, async () => {
      const crowd = await openCrowded(edition);
      await reloadKeepsOrderAndProject(crowd);
      await namesakesAreToldApart(crowd);
      await historyShowsWhatWasMeasured(crowd);
      await escapeSavesASetting(crowd);
      await everythingCanBeReached(crowd);
      await oneProcessIsLoggedWithItsSession(crowd);
    });

    describeWith(["sshd"], "of an SSH machine", () => {
      test(
        "use its alias, recover with its link, and tell of a wrong passphrase, a lost session and a cut ending",
        SLOW,
        async () => {
          const sandbox = newSandbox();
          const { machine, far, wire } = await startSshd(sandbox, { passphrase: "sesame" });
          const hang = `case "$*" in *kill-session*) [ ! -e ~/hang ] || { echo $$ >~/killed; exec sleep 60; };; esac`;
          far.program("tmux", `${onPath("tmux")} "$@" || exit; ${hang}`);
          const { page } = await launch(edition, sandbox);
          const core = await connect(sandbox);
          const question = sheet(page, "Log in to far");
          async function answer(text: string) {
            await question.getByLabel("Answer").fill(text);
            await button(question, "Continue").click();
          }
          await pill(page).waitFor();
          await sandbox.json("new", "--cwd", makeRepository(sandbox).folder);
          await button(page.getByRole("navigation"), "shop").waitFor();

          const found = core.call("machine.find", { destination: "far" });
          await answer("wrong");
          await question.getByText("That answer was not accepted.").waitFor();
          await answer("sesame");
          await found;
          await core.call("node.create", { place: { machine, folder: "~" }, title: "there" });
          const dies = await core.call("node.create", { place: { machine, folder: "~" }, title: "dies" });
          await button(page.getByRole("navigation"), "home").click();

          await core.call("machine.disconnect", { machine });
          await far.tmux(REMOTE, "kill-session", "-t", `=${dies.name}`);
          await page.clock.install();
          await page.reload();
          await pill(page).click();
          await panel(page).getByText("Could not measure").waitFor();
          expect(await panel(page).locator(".panel-machine-name").innerText()).toBe("far");
          await Promise.all([core.call("machine.connect", { machine }), answer("sesame")]);
          await button(panel(page), "End there").waitFor();
          await page.clock.fastForward(3.5 * MINUTE);
          await panel(page).getByText("read 3 min ago").waitFor();

          far.write("home/hang", "");
          await button(panel(page), "End there").click();
          await button(confirmation(page), /^End/).click();
          await far.pidFrom("killed");
          wire.down();
          await page.getByText(/could not be confirmed/).waitFor();
          wire.up();
          await Promise.all([core.call("machine.connect", { machine }), answer("sesame")]);
          await until(() => !core.seen.workspace.nodes.some(({ title }) => title === "there"));
          await close(page, panel(page));
          await expectLogged(page, /Lost dies/);
          await expectLogged(page, /Ended there/);
        },
      );
    });
  });
}
