import type { Report } from "../report.ts";
import { demand, type Scene } from "../scene.ts";
import { StandInAgent } from "../stand-in-agent.ts";
import { statesOf } from "../witness.ts";

const CTRL_Z = "\x1a";

async function pause(scene: Scene): Promise<[string, StandInAgent]> {
  const agent = await StandInAgent.open(scene, scene.stage.folder, []);
  const { pid } = agent.start;
  const process = (await scene.measure(agent.nodeId)).processes?.find((each) => each.pid === pid);
  demand(process, "Moorage does not count the agent as the session's.");
  const setPaused = (paused: boolean) =>
    scene.call("process.pause", { machine: scene.machine.id, process, paused });
  const isStopped = async () => (await statesOf(scene.machine, [pid])).get(pid)?.stopped;

  await setPaused(true);
  await scene.until(isStopped, "ps does not show the paused agent as stopped");
  const { processes } = await scene.machine.quickLook({ pids: [pid], files: [], listen: false });
  demand(processes.get(pid)?.stopped, "Moorage does not read the paused agent as stopped.");
  await scene.measure(agent.nodeId);
  demand(await isStopped(), "The paused agent went on by itself.");
  await setPaused(false);
  await agent.say("after the pause", "The agent reads no keys since it was continued");
  return ["Moorage and ps show a paused agent as stopped. Continued, it reads keys again.", agent];
}

/** Twice, since some shells lose a job only when it stops again. */
async function suspend(scene: Scene, inHand: StandInAgent | null): Promise<[string]> {
  const agent = inHand ?? (await StandInAgent.open(scene, scene.stage.folder, []));
  let continued = await agent.say("before Ctrl+Z");
  for (const nth of ["first", "second"]) {
    agent.press(CTRL_Z);
    const now = await agent.say(`after the ${nth} Ctrl+Z`, `The agent reads no keys since the ${nth} Ctrl+Z`);
    demand(now > continued, `The ${nth} Ctrl+Z did not suspend the agent.`);
    continued = now;
  }
  const isInFront = async () => (await scene.status(agent.nodeId)).agent?.pid === agent.start.pid;
  await scene.until(isInFront, "Moorage no longer sees the agent");
  return ["Typed twice, it suspends the agent, which comes back to the front each time."];
}

export async function trySuspending(scene: Scene, report: Report): Promise<void> {
  const agent = await report.check("pause", () => pause(scene));
  await report.check("Ctrl+Z", () => suspend(scene, agent));
}
