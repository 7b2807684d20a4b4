import { expect } from "vitest";
import { checkNamed, test } from "./guest.ts";

test.for(["over SSH", "locally"])(
  "with stock settings, a session started %s outlives the last logout",
  async (where, { guest }) => {
    const { json, socket } = guest[where];
    const { name, warnings } = await json("new");
    await guest.afterLogout();
    expect(await guest.panes(socket)).toHaveProperty(name);
    await guest.type(socket, name, "true");
    expect([warnings, await guest.hasLinger()]).toEqual([[], false]);
    expect(checkNamed(await json("doctor"), "logout")).toMatchObject({ status: "ok" });
  },
);

test("where a logout ends a login's processes, a no is kept and a yes saves the sessions", async ({
  guest,
}) => {
  await guest.killUserProcesses();
  const { json, socket } = guest["over SSH"];
  // Someone stays logged in meanwhile.
  const staying = guest.user.run("until [ -e ~/leave ]; do sleep 1; done").catch(() => {});
  expect((await json("new")).warnings).toEqual([expect.stringContaining("loginctl enable-linger")]);
  expect(await guest.newAtTerminal("n")).toContain("Turn linger on? [y/N]");
  expect(await guest.newAtTerminal("y")).not.toContain("[y/N]");
  expect(await guest.hasLinger()).toBe(false);
  expect(checkNamed(await json("doctor"), "logout")).toMatchObject({ status: "warning" });

  expect(checkNamed(await json("doctor", "--mend", "--yes"), "logout")).toMatchObject({ status: "ok" });
  const before = await guest.panes(socket);
  expect(Object.keys(before)).toHaveLength(3);
  await guest.user.run("touch ~/leave");
  await staying;
  await guest.afterLogout();
  expect(await guest.panes(socket)).toEqual(before);
});

test("a server that runs below the user's manager is told of, and linger is offered for it", async ({
  guest,
}) => {
  const { json, socket } = guest["over SSH"];
  const staying = guest.user.run("until [ -e ~/leave ]; do sleep 1; done").catch(() => {});
  await guest.user.run(
    `systemd-run --user --scope tmux -L ${socket} -f /dev/null new-session -d -s nt-early`,
  );
  expect(checkNamed(await json("doctor"), "logout")).toMatchObject({
    status: "warning",
    detail: expect.stringContaining("ends every session"),
  });
  expect(await guest.newAtTerminal("y")).toContain("Linger is on");
  await guest.user.run("touch ~/leave");
  await staying;
  await guest.afterLogout();
  expect(Object.keys(await guest.panes(socket))).toHaveLength(2);
});
