import { once } from "node:events";
import { supervise } from "../test/support/client.ts";
import { connectRelay, startRelayHost } from "../test/support/relay.ts";
import type { Sandbox } from "../test/support/sandbox.ts";
import { openDesk } from "./canvas/desk.ts";
import { echoes, inTurns, launchPair, reportEcho } from "./canvas/typing.ts";
import { addSessions, processCount } from "./load.ts";
import { figure, race, target } from "./measure.ts";

/** The desktop app with a relay tab in front, beside bare terminals that run `ssh -t far tmux`. */
async function echo(box: Sandbox): Promise<void> {
  const desk = await openDesk(box);
  const laptop = await desk.profile(0);
  const far = await desk.profile(2);
  await startRelayHost(laptop, { far });
  const { call, child } = await supervise(laptop);
  await call("relay.add", { destination: "far" });
  // With no tab of its own, the window opens on the relay's.
  const { projectId } = await call("project.create", { machine: "local", folder: "~" });
  await call("project.update", { projectId, open: false });
  child.kill();
  await once(child, "exit");

  const tmux = "tmux -L plain -f /dev/null new-session ';' set status off";
  laptop.env.FLOOR_COMMAND = JSON.stringify(["ssh", "-F", laptop.env.MOORAGE_SSH_CONFIG, "-t", "far", tmux]);
  const pair = await launchPair(desk, laptop, far);
  reportEcho("key to painted echo, beside plain ssh with tmux", await inTurns(pair, echoes), 1);
  await desk.clear();
}

async function sweep(box: Sandbox): Promise<void> {
  const { far, owner } = await startRelayHost(box);
  await addSessions(far, 0, 100, 41);
  await box.start("daemon");
  const [own, tab] = [await owner(), await connectRelay(box, "far", far)];
  const ms = await race({ own: () => own.sweep(), relayed: () => tab.sweep() }, 51, 10);
  figure(`the far machine's own sweep, 100 sessions among ${processCount()} processes`, ms.own, "ms");
  target("the same through a relay", ms.relayed / ms.own, 1.3);
}

export default async function (box: Sandbox) {
  await echo(box);
  await sweep(box);
}
