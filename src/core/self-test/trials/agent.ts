import { isDeepStrictEqual } from "node:util";
import { reasonOf } from "../../../protocol/reply.ts";
import { given, type Report, Untried } from "../report.ts";
import { demand, type Scene } from "../scene.ts";
import { StandInAgent, shownAs, startOf } from "../stand-in-agent.ts";
import { statesOf } from "../witness.ts";

const FOLDER = "dossier d'été à Zürich";
const FLAGS = ["--model", "stand-in", "--settings", '{"note": "two  spaces, déjà vu"}'];
/** A wake must neither repeat a prompt, nor take one of its words for a flag. */
const PROMPT = "explain what --dangerously-skip-permissions does";
const TEXT = "déjà-vu-✓-日本";

async function find(scene: Scene): Promise<[string, StandInAgent]> {
  const agent = await StandInAgent.open(scene, scene.path(FOLDER), [...FLAGS, PROMPT]);
  await shownAs(scene, agent.nodeId, agent.start, "idle").catch((error) => {
    const { system, node } = scene.stage;
    if (system !== "Darwin" || node) throw error;
    throw new Untried(
      `Not tried in full: without Node the stand-in is a shell, whose environment macOS may hide. ${reasonOf(error)}`,
    );
  });
  return ["Moorage finds a stand-in for Claude Code, with its pid and its conversation.", agent];
}

async function type(scene: Scene, agent: StandInAgent): Promise<[string]> {
  await agent.say(TEXT, "Non-ASCII text has not reached the program whole");
  await scene.until(() => agent.shown.includes(TEXT), "Non-ASCII text has not come back whole");
  return ["Non-ASCII text reaches the program, and comes back whole."];
}

async function followTurns(scene: Scene, agent: StandInAgent): Promise<[string, StandInAgent]> {
  for (const [line, turn] of [
    ["work", "working"],
    ["ask", "needs-you"],
    ["finish", "idle"],
  ] as const) {
    await agent.say(line);
    await shownAs(scene, agent.nodeId, agent.start, turn);
  }
  return ["Moorage follows it from working to needing you to idle.", agent];
}

async function sleep(scene: Scene, agent: StandInAgent): Promise<[string, StandInAgent]> {
  const { ref } = await scene.status(agent.nodeId);
  await scene.call("session.sleep", { session: ref });
  const running = await statesOf(scene.machine, [agent.start.pid]);
  demand(running.size === 0, "Moorage says that it sleeps, but ps still lists the agent.");
  demand((await scene.status(agent.nodeId)).asleep, "Its node is not shown as asleep.");
  return ["It sleeps unforced, and ps no longer lists the agent.", agent];
}

async function wake(scene: Scene, { nodeId, start: before }: StandInAgent): Promise<[string]> {
  const [start] = await startOf(scene, () => scene.call("node.wake", { nodeId }));
  const args = start.args.filter(
    (word, index) => word !== "--resume" && start.args[index - 1] !== "--resume",
  );
  demand(start.folder === scene.path(FOLDER), `It woke in ${start.folder}, not in ${scene.path(FOLDER)}.`);
  demand(start.conversation === before.conversation && start.turns === 1, "It woke in another conversation.");
  demand(
    isDeepStrictEqual(args, FLAGS),
    `It woke with the arguments ${JSON.stringify(args)}, not ${JSON.stringify(FLAGS)}.`,
  );
  await shownAs(scene, nodeId, start, "idle");
  return ["It wakes in its conversation, with its exact arguments, in a folder with spaces and accents."];
}

export async function tryAgent(scene: Scene, report: Report): Promise<void> {
  const found = await report.check("agent", () => find(scene));
  await report.check("terminal", () => type(scene, given(found, "agent")));
  const idle = await report.check("turns", () => followTurns(scene, given(found, "agent")));
  const asleep = await report.check("sleep", () => sleep(scene, given(idle, "turns")));
  await report.check("wake", () => wake(scene, given(asleep, "sleep")));
}
