import { chmodSync, copyFileSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { supervise } from "../support/client.ts";
import { test } from "../support/fixture.ts";
import { isRunning, MOORAGE, type Sandbox, until } from "../support/sandbox.ts";
import { REMOTE, startSshd } from "../support/sshd.ts";
import { idleAgent, installStandIns, ready, tell } from "../support/stand-ins.ts";
import { onTerminal } from "../support/terminal.ts";

/** The real programs, by version. */
const TMUX: Record<string, string> = JSON.parse(process.env.MOORAGE_TEST_TMUXES);

/** As a package manager does: the program before it is deleted. Returns the new one's path. */
function install(box: Sandbox, version: string): string {
  const [prefix, link] = [join(box.root, "tmux"), join(box.root, "bin/tmux")];
  for (const path of [prefix, link]) rmSync(path, { recursive: true, force: true });
  mkdirSync(join(prefix, "bin"), { recursive: true });
  copyFileSync(TMUX[version], join(prefix, "bin/tmux"));
  symlinkSync(join(TMUX[version], "../../lib"), join(box.root, "tmux/lib"));
  symlinkSync(join(prefix, "bin/tmux"), link);
  return join(prefix, "bin/tmux");
}

/** Linux keeps a deleted program for as long as it runs, so here it is also made unrunnable. */
function installOverLostProgram(box: Sandbox, version: string): void {
  chmodSync(join(box.root, "tmux/bin/tmux"), 0o644);
  install(box, version);
}

async function expectAttaches(box: Sandbox, name: string, host: string[] = []) {
  const terminal = onTerminal(box, ["attach", name, ...host]);
  await until(() => terminal.output.includes("$ "));
  terminal.pty.write("echo é-$((6*7))\r");
  await until(() => terminal.output.includes("é-42"));
  terminal.pty.write("\x1d");
  expect(await terminal.exited).toBe(0);
}

test.for([
  ["3.5a", "3.6", "here"],
  ["3.5a", "3.6", "over SSH"],
  ["3.6", "3.5a", "here"],
  ["3.6", "3.5a", "over SSH"],
])("a server of %s goes on working with %s installed, %s", async ([from, to, where], { box }) => {
  const [there, socket, host] =
    where === "here" ? [box, "node-terminal", []] : [(await startSshd(box)).far, REMOTE, ["--host", "far"]];
  install(there, from);
  const { name } = await box.json("new", ...host);
  const server = Number(await there.format(name, "#{pid}", socket));
  install(there, to);

  await expectAttaches(box, name, host);
  const second = await box.json("new", ...host);
  await expectAttaches(box, second.name, host);
  expect((await box.json("doctor", ...host)).ok).toBe(true);
  for (const each of [name, second.name])
    expect((await box.json("kill", each, "--yes", ...host)).ok).toBe(true);
  await until(() => !isRunning(server));
  const third = await box.json("new", ...host);
  expect(await there.format(third.name, "#{version}", socket)).toContain(to);
});

test("a supervisor that runs through the upgrade attaches before and after it", async ({ box }) => {
  install(box, "3.5a");
  const { newNode, view } = await supervise(box);
  const node = await newNode();
  await view(node.id);
  install(box, "3.6");
  // The version that was read last is believed for two seconds.
  await until(async () => {
    const after = await view(node.id);
    after.write("echo $((6*7))\r");
    await until(() => after.closed || after.output.includes("42"));
    return !after.closed;
  });
});

test("where the old program is gone, the cause is named, and a yes moves only what is safe", async ({
  box,
}) => {
  installStandIns(box);
  install(box, "3.5a");
  const [idle, busy] = [await idleAgent(box), await idleAgent(box)];
  await tell(box, busy.name, ["think"]);
  installOverLostProgram(box, "3.6");

  const terminal = onTerminal(box, ["attach", idle.name]);
  expect(await terminal.exited).toBe(1);
  expect(terminal.output).toContain("The server is tmux 3.5a, whose program is gone");
  expect(await box.json("doctor")).toMatchObject({ ok: false, reason: expect.stringContaining("tmux 3.5a") });
  expect((await box.json("doctor", "--mend")).reason).toContain("Nothing was changed");
  expect(await box.sessionNames()).toHaveLength(2);

  expect((await box.json("doctor", "--mend", "--yes")).reason).toContain(
    `${busy.name}: Its agent is working.`,
  );
  expect(await box.sessionNames()).toEqual([busy.name]);

  await tell(box, busy.name, ["done"]);
  expect(await box.json("doctor", "--mend", "--yes")).toMatchObject({
    ok: true,
    mended: [expect.stringContaining("2 sessions woke")],
  });
  for (const { name, id } of [idle, busy]) {
    expect(await ready(box, name)).toBe(id);
    expect(await box.format(name, "#{version}")).toContain("3.6");
  }
});

test("sessions that a move left asleep are offered a wake once the last one in its way was ended", async ({
  box,
}) => {
  install(box, "3.5a");
  const [idle, busy] = [await box.json("new"), await box.json("new", "--", "sleep", "600")];
  await until(async () => (await box.format(busy.name, "#{pane_current_command}")) === "sleep");
  installOverLostProgram(box, "3.6");
  await expect
    .poll(async () => (await box.json("doctor", "--mend", "--yes")).reason)
    .toMatch(/running in it: sleep \(.* 1 session will sleep until/);
  await box.json("kill", busy.name, "--yes");

  expect((await box.json("doctor")).checks).toContainEqual(
    expect.objectContaining({ status: "warning", detail: "It has left 1 session asleep." }),
  );
  expect((await box.json("doctor", "--mend", "--yes")).mended).toEqual(["1 session woke after the move."]);
  expect(await box.format(idle.name, "#{version}")).toContain("3.6");
  expect((await box.json("doctor", "--mend", "--yes")).mended).toEqual([]);
});

test.for(["alone", "with a supervisor running"])(
  "a move that is asked for in one of its own sessions, %s, puts nothing to sleep",
  async (how, { box }) => {
    install(box, "3.5a");
    if (how !== "alone") await supervise(box);
    const names = [(await box.json("new")).name, (await box.json("new")).name].sort();
    installOverLostProgram(box, "3.6");
    await until(async () => !(await box.json("doctor")).ok);
    await box.type(names[0], `node ${MOORAGE} doctor --mend --yes`);
    await until(async () => (await box.screen(names[0])).includes(`this command runs in ${names[0]}`));
    expect((await box.sessionNames()).sort()).toEqual(names);
  },
);

test("a new session on a server that no terminal can attach to comes with a warning", async ({ box }) => {
  install(box, "3.5a");
  await box.json("new");
  installOverLostProgram(box, "3.6");
  const terminal = onTerminal(box, ["new"]);
  expect(await terminal.exited).toBe(0);
  expect(terminal.output).toMatch(/warning: .*No terminal can attach.*doctor --mend/);
});

test("a window is told of it when a terminal cannot attach, and can accept the move", async ({ box }) => {
  install(box, "3.5a");
  const { newNode, view, seen, call } = await supervise(box);
  const node = await newNode();
  installOverLostProgram(box, "3.6");
  await expect.poll(() => view(node.id).then(() => "", String)).toContain("No terminal can attach");
  const { offer } = await until(() => seen.notices.find((notice) => notice.offer));
  await call("doctor.mend", { machine: offer.machine, offerId: offer.id });
  await expect.poll(() => seen.notices).toEqual([]);
  await view(node.id);
});

test("a server that cannot even be listed is named, and never taken for none", async ({ box }) => {
  install(box, "3.6");
  const { name } = await box.json("new");
  const pane = Number(await box.format(name, "#{pane_pid}"));
  installOverLostProgram(box, "3.5a");
  for (const command of ["ls", "new", "doctor"])
    expect((await box.json(command)).reason).toContain("another version than the installed tmux");
  expect(isRunning(pane)).toBe(true);
});
