import { readdirSync } from "node:fs";
import { join } from "node:path";
import { connect } from "../test/support/client.ts";
import type { Sandbox } from "../test/support/sandbox.ts";
import { REMOTE, startSshd } from "../test/support/sshd.ts";
import { addSessions, fillTo, processCount } from "./load.ts";
import { figure, race, target } from "./measure.ts";

export default async function (box: Sandbox) {
  const big = await startSshd(box);
  const small = [];
  while (small.length < 20) small.push(await startSshd(box, { alias: `small-${small.length}` }));
  box.write("profile/settings.json", '{ "watch": false }');
  await box.start("daemon");
  const { call, sweep } = await connect(box);
  await call("machine.find", { destination: big.alias });
  const master = join(
    box.profile,
    readdirSync(box.profile).find((name) => name.startsWith("ssh-")),
  );

  for (const { far, alias } of small) {
    await addSessions(far, 0, 5, 1, REMOTE);
    await call("machine.find", { destination: alias });
  }
  for (const { wire } of small) wire.latencyMs = 300;
  const many = await race(
    {
      async inTurn() {
        for (const { machine } of small) await sweep(machine);
      },
      together: () => Promise.all(small.map(({ machine }) => sweep(machine))),
    },
    3,
    1,
  );
  figure("20 machines of 5 sessions, 300 ms away, one after another", many.inTurn, "ms");
  target("the same side by side", many.together / many.inTurn, 0.2);
  for (const { far, machine } of small) {
    await call("machine.disconnect", { machine });
    await far.tmux(REMOTE, "kill-server");
  }

  await addSessions(big.far, 0, 100, 41, REMOTE);
  const command = `ps -eo pid,ppid,rss; tmux -L ${REMOTE} list-panes -a`;
  async function baseline() {
    const { status, stderr } = await box.run("ssh", [
      "-F",
      box.env.MOORAGE_SSH_CONFIG,
      "-S",
      master,
      big.alias,
      command,
    ]);
    if (status !== 0) throw new Error(stderr);
  }
  for (const total of [0, 2000]) {
    if (total) await fillTo(big.far, total);
    const ms = await race({ baseline, sweep: () => sweep(big.machine) }, 31, 5);
    figure(`ssh with ps and list-panes, 100 sessions among ${processCount()} processes`, ms.baseline, "ms");
    target(
      `a sweep over the same master${total ? `, at ${total} processes` : ""}`,
      ms.sweep / ms.baseline,
      2,
    );
  }
  if (big.logins() !== 1) throw new Error("The baseline did not go over Moorage's master.");
}
