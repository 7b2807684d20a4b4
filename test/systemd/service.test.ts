import { expect } from "vitest";
import { MOORAGE_THERE, test } from "./guest.ts";

const daemonAnswers = (guest) =>
  expect
    .poll(() => guest.user.run("cat ~/.local/share/moorage/logs/supervisor.log 2>/dev/null || :"))
    .toContain("supervising");

/** From 3.7, tmux ties each pane's scope to the server's unit. An older one is given that tie here. */
const tieScopesToServer = (serverPid: string) => `
  folder=$XDG_RUNTIME_DIR/systemd/user/tmux-spawn-.scope.d; mkdir -p $folder
  printf '[Unit]\\nPartOf=%s\\n' "$(basename "$(cat /proc/${serverPid}/cgroup)")" >$folder/tie.conf
  systemctl --user daemon-reload`;

test("restarting and stopping the daemon's service ends no session, even if systemd was slow", async ({
  guest,
}) => {
  const { json, socket } = guest.locally;
  await guest.root(`loginctl enable-linger ${guest.user.name}`);
  expect(await json("daemon", "install")).toMatchObject({ started: true, warnings: [] });
  await daemonAnswers(guest);

  // The manager is held up for three seconds from the moment that the daemon first asks it for something.
  const { name } = JSON.parse(
    await guest.user.run(`manager=$(systemctl show -P MainPID user@$(id -u).service); kill -STOP $manager
      { until pgrep -u $(id -u) -f '^(busctl --use[r]|systemd-ru[n])' >/dev/null; do sleep 0.1; done; sleep 3; kill -CONT $manager; } &
      ${MOORAGE_THERE} --json new; wait`),
  );
  await guest.type(socket, name, "true");
  await guest.user.run(tieScopesToServer(await guest.tmux(socket, "display-message", "-p", "#{pid}")));
  const before = await guest.panes(socket);

  for (const verb of ["restart", "stop"]) {
    await guest.user.run(`systemctl --user ${verb} moorage.service
      while systemctl --user list-jobs --no-legend | grep -q .; do sleep 0.2; done`);
    expect(await guest.panes(socket)).toEqual(before);
    await guest.type(socket, name, "true");
  }
});

test("daemon restart goes through the service, and ends no session", async ({ guest }) => {
  const { json, socket } = guest.locally;
  const mainPid = async () =>
    Number(await guest.user.run("systemctl --user show -P MainPID moorage.service"));
  await guest.root(`loginctl enable-linger ${guest.user.name}`);
  expect(await json("daemon", "install")).toMatchObject({ started: true });
  await daemonAnswers(guest);
  const { name } = await json("new");
  await guest.type(socket, name, "true");
  const [panes, before] = [await guest.panes(socket), await mainPid()];

  expect(await json("daemon", "restart")).toMatchObject({
    ok: true,
    outcome: expect.stringContaining("service was restarted"),
  });
  expect(await mainPid()).not.toBe(before);
  expect((await json("status", "--owners")).sessions).toMatchObject([
    { name, owner: { pid: await mainPid() } },
  ]);
  expect(await guest.panes(socket)).toEqual(panes);
  await guest.type(socket, name, "true");
});

test("installing the daemon without linger says what a logout will do", async ({ guest }) => {
  expect(await guest.locally.json("daemon", "install")).toMatchObject({
    started: true,
    warnings: [expect.stringMatching(/logout.*loginctl enable-linger/)],
  });
  expect(await guest.hasLinger()).toBe(false);
});
