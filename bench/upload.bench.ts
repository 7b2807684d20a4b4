import { randomBytes } from "node:crypto";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { dropFiles, goTo } from "../test/e2e/screen.ts";
import { connect } from "../test/support/client.ts";
import { recorder } from "../test/support/paste.ts";
import { MB, type Sandbox, until } from "../test/support/sandbox.ts";
import { addHost, newRemoteNode, startSshd } from "../test/support/sshd.ts";
import { openDesk } from "./canvas/desk.ts";
import { figure, race, target } from "./measure.ts";

/** From the drop on a terminal of the desktop app until its program has the path. */
export default async function (outer: Sandbox) {
  const desk = await openDesk(outer);
  const box = await desk.profile(1);
  const remote = await startSshd(box);
  const { far, wire, port, key, trust } = remote;
  trust(port);
  addHost(box, "near", port, key);
  const content = randomBytes(100 * MB);
  const file = box.write("large", content);
  const { page, electron } = await desk.launch(box);
  const window = await connect(box);

  for (const [alias, latencyMs] of [
    ["near", 0],
    ["far", 30],
  ] as const) {
    wire.latencyMs = latencyMs;
    const typed = recorder(far, alias);
    await newRemoteNode(window, { ...remote, alias }, { command: typed.command, title: `on ${alias}` });
    await typed.started();
    const terminal = (await goTo(page, `on ${alias}`)).locator(".xterm");
    const paths = () => typed.read().match(/\/\S+/g) ?? [];
    const ms = await race(
      {
        async scp() {
          // The tests' sshd runs every request as a command, so this is scp's own protocol, which is its faster one.
          const words = [
            "-O",
            "-F",
            box.env.MOORAGE_SSH_CONFIG,
            file,
            `${alias}:${join(far.home, `copy-${performance.now()}`)}`,
          ];
          const { status, stderr } = await box.run("scp", words);
          if (status !== 0) throw new Error(stderr);
        },
        async drop() {
          const before = paths().length;
          await dropFiles(terminal, [file]);
          await until(() => paths().length > before, 120_000);
        },
      },
      5,
      1,
    );
    if (!paths().every((path) => readFileSync(path).equals(content))) throw new Error("A copy differs.");
    for (const path of paths()) rmSync(path);
    figure(`scp of 100 MB, ${latencyMs ? `${latencyMs} ms away` : "on loopback"}`, ms.scp, "ms");
    target("the same, dropped on a terminal", ms.drop / ms.scp, 1.25);
  }
  await electron.close();
}
