import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import PQueue from "p-queue";
import { AGENTS, prepareRigHome } from "../../test/agents/rig.ts";
import { supervise } from "../../test/support/client.ts";
import { MOORAGE, type Sandbox, until } from "../../test/support/sandbox.ts";
import { figure, median, percentile, target } from "../measure.ts";

const NODES = 200;
const TURNS = 40;

/** From the moment at which the model has sent its last byte, so the agent's own time to end its turn counts against us. */
export default async function (box: Sandbox) {
  const folder = await prepareRigHome(box);
  box.write("profile/settings.json", '{ "reaper.enabled": false }');
  const window = await supervise(box);
  async function start(agent: string): Promise<string> {
    const { name } = await window.call("node.create", {
      place: { machine: "local", folder },
      command: [agent],
    });
    await until(() => window.status(name)?.turn === "idle", 120_000);
    return name;
  }
  const measured = await new PQueue({ concurrency: 1 }).addAll(AGENTS.map((agent) => () => start(agent)));
  await new PQueue({ concurrency: 3 }).addAll(
    Array.from({ length: NODES - measured.length }, () => () => start("claude")),
  );

  const lastReplyAt = () =>
    Number([...readFileSync(join(box.root, "model.log"), "utf8").matchAll(/^replied (\d+)/gm)].at(-1)[1]);
  for (const [index, name] of measured.entries()) {
    const times: number[] = [];
    for (let turn = -1; turn < TURNS; turn++) {
      const sent = await box.json("send", name, `MOCK_BRIEF ${turn}`);
      if (!sent.ok) throw new Error(sent.reason);
      const [output] = await once(box.spawn(process.execPath, [MOORAGE, "wait", name]).stdout, "data");
      const returnedAt = Date.now();
      if (!String(output).includes("finished")) throw new Error(String(output));
      if (turn >= 0) times.push(returnedAt - lastReplyAt());
    }
    figure(`${AGENTS[index]}: wait after a turn's end, among ${NODES} agents: median`, median(times), "ms");
    target(`${AGENTS[index]}: wait after a turn's end: 95th percentile`, percentile(times, 0.95), 250, "ms");
  }
}
