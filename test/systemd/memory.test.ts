import { expect } from "vitest";
import { checkNamed, MOORAGE_THERE, test } from "./guest.ts";

const MB = 1024 ** 2;
const HOG = `perl -e 'push @held, "x" x 2**24 while 1'`;

const limitMemory = (guest, bytes: number) =>
  guest.root(
    `systemctl set-property --runtime user-${guest.user.uid}.slice MemoryMax=${bytes} MemorySwapMax=0`,
  );

test.for([
  ["gives each pane a scope", "in a login"],
  ["gives no pane a scope", "in a login"],
  ["gives each pane a scope", "below the user's manager"],
  ["gives no pane a scope", "below the user's manager"],
])("with a tmux that %s, %s, a kill for memory takes no other session", async ([tmux, place], { guest }) => {
  if (tmux.includes("no pane")) await guest.usePlainTmux();
  await guest.root(`loginctl enable-linger ${guest.user.name}`);
  if (place.includes("manager")) await guest.killUserProcesses();
  const { json, socket } = guest["over SSH"];
  const names = [];
  for (const title of ["calm", "child", "whole"]) names.push((await json("new", "--title", title)).name);
  const [calm, child, whole] = names;
  for (const name of names) await guest.type(socket, name, "true");
  const before = await guest.panes(socket);
  await limitMemory(guest, 300 * MB);
  await guest.user.run("systemctl --user daemon-reload");

  await guest.tmux(socket, "send-keys", "-t", `=${whole}:`, `exec ${HOG}`, "Enter");
  await expect.poll(() => guest.panes(socket)).not.toHaveProperty(whole);
  expect(await guest.panes(socket)).toEqual({ [calm]: before[calm], [child]: before[child] });
  expect(await guest.type(socket, child, HOG)).toContain("Killed");
  await guest.type(socket, calm, "true");

  const marked = async () =>
    (await json("status")).sessions.filter(({ outOfMemoryAt }) => outOfMemoryAt).map(({ title }) => title);
  await expect.poll(marked).toEqual(["child", "whole"]);
  const { events } = await json("log");
  expect(events.map(({ action, name }) => [action, name]).sort()).toEqual(
    [child, whole].map((name) => ["out-of-memory", name]).sort(),
  );
  expect(await guest.panes(socket)).toEqual({ [calm]: before[calm], [child]: before[child] });
});

test("a server whose sessions would all end with one is told of, and moved on a yes", async ({ guest }) => {
  await guest.usePlainTmux();
  await guest.root(`loginctl enable-linger ${guest.user.name}`);
  const { json, socket } = guest["over SSH"];
  await guest.user.run(
    `systemd-run --user --scope -p OOMPolicy=stop tmux -L ${socket} -f /dev/null new-session -d -s nt-early`,
  );
  const { name } = await json("new");
  await guest.type(socket, name, "true");
  expect(checkNamed(await json("doctor"), "server's unit")).toMatchObject({ status: "warning" });
  expect((await json("doctor", "--mend", "--yes")).reason).toContain("nt-early: It is an orphan");
  expect(await guest.panes(socket)).toHaveProperty("nt-early");

  await json("kill", "nt-early", "--yes");
  const after = await json("doctor", "--mend", "--yes");
  expect([after.mended, checkNamed(after, "server's unit")]).toEqual([
    ["1 session woke after the move."],
    undefined,
  ]);
  await guest.type(socket, name, "true");
});

test("a slice's memory.high is its limit, and sessions stay within it", async ({ guest }) => {
  await guest.root(`loginctl enable-linger ${guest.user.name}`);
  const within = (command: string) =>
    guest.user.run(`systemd-run --user -q --scope --slice=small.slice ${MOORAGE_THERE} --json ${command}`);
  await guest.user.run(`systemctl --user set-property --runtime small.slice MemoryHigh=${700 * MB}`);
  const { name } = JSON.parse(await within("new"));
  expect(await guest.type("node-terminal", name, "cat /proc/self/cgroup")).toContain("/small.slice/");
  const { memory, pressure } = JSON.parse(await within("ls"));
  expect([memory.totalBytes, memory.limited, pressure]).toEqual([700 * MB, true, null]);
});
