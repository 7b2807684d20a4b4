import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import PQueue from "p-queue";
import { AGENTS, prepareRigHome } from "../../test/agents/rig.ts";
import { supervise } from "../../test/support/client.ts";
import { MOORAGE, type Sandbox, until } from "../../test/support/sandbox.ts";
import { STAND_IN } from "../../test/support/stand-ins.ts";
import { figure, median, percentile, target } from "../measure.ts";

const NODES = 200;
/** 200 real ones would hold 40 GB. A stand-in costs Moorage as much to follow. */
const REAL = 21;
const TURNS = 40;

/** From the moment at which the model has sent its last byte, so the agent's own time to end its turn counts against us. */
export default async function (box: Sandbox) {
  const folder = await prepareRigHome(box);
  box.write("profile/settings.json", '{ "reaper.enabled": false }');
  const window = await supervise(box);
  async function start(program: string): Promise<string> {
    const { name } = await window.call("node.create", {
      place: { machine: "local", folder },
      command: [program],
    });
    await until(() => window.status(name)?.turn === "idle", 120_000);
    return name;
  }
  const real = await new PQueue({ concurrency: 1 }).addAll(
    Array.from({ length: REAL }, (_, index) => () => start(AGENTS[index % AGENTS.length])),
  );
  const standIn = box.write("stand-ins/claude", STAND_IN, 0o755);
  await new PQueue({ concurrency: 3 }).addAll(
    Array.from({ length: NODES - REAL }, () => () => start(standIn)),
  );

  const lastReplyAt = () =>
    Number([...readFileSync(join(box.root, "model.log"), "utf8").matchAll(/^replied (\d+)/gm)].at(-1)[1]);
  for (const [index, name] of real.slice(0, AGENTS.length).entries()) {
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
