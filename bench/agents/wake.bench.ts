import { setTimeout as delay } from "node:timers/promises";
import {
  AGENTS,
  type AgentName,
  AgentTerminal,
  AT_PROMPT,
  FRAME,
  prepareRigHome,
  sleepWhenIdle,
} from "../../test/agents/rig.ts";
import { supervise } from "../../test/support/client.ts";
import { isRunning, type Sandbox, until } from "../../test/support/sandbox.ts";
import { figure, median, target, timed } from "../measure.ts";

const ROUNDS = 7;
const BARE = "bare";

const RESUME: Record<AgentName, string> = {
  claude: "--resume ",
  codex: "--no-daemon resume ",
  gemini: "--resume ",
  opencode: "-s ",
  copilot: "--resume=",
  qwen: "--resume ",
  pi: "--session ",
};

/** In a new terminal with the same login shell, until the screen shows the earlier turn and the prompt. */
async function resumeBare(box: Sandbox, agent: AgentName, id: string, folder: string): Promise<number> {
  const terminal = new AgentTerminal(box, agent, "resumed", BARE);
  const before = new Set(box.pids());
  const ms = await timed(async () => {
    const command = ["bash", "-lic", `${agent} ${RESUME[agent]}${id}`];
    await box.tmux(
      BARE,
      "new-session",
      "-d",
      "-s",
      "resumed",
      "-x",
      "135",
      "-y",
      "56",
      "-c",
      folder,
      ...command,
    );
    const isReady = (screen: string) => screen.includes("mock-plain-done") && AT_PROMPT[agent].test(screen);
    await until(async () => isReady(await terminal.screen()), 60_000);
  });
  await delay(2000);
  const started = box.pids().filter((pid) => !before.has(pid));
  await box.tmux(BARE, "kill-session", "-t", "=resumed");
  await until(() => !started.some(isRunning), 60_000);
  return ms;
}

export default async function (box: Sandbox) {
  const folder = await prepareRigHome(box);
  const window = await supervise(box);
  // On both sides tmux runs already.
  await box.tmux(BARE, "new-session", "-d", "-s", "kept", "sleep", "3600");
  await box.json("new");
  for (const agent of AGENTS) {
    const { name, nodeId } = await window.call("node.create", {
      place: { machine: "local", folder },
      agent,
      frame: FRAME,
    });
    await new AgentTerminal(box, agent, name).prompt("MOCK_PLAIN", /mock-plain-done/);
    await sleepWhenIdle(window, name);
    const id = await until(() => window.node(nodeId).conversation?.id);

    const [own, woken, clicked] = [[], [], []] as number[][];
    for (let round = 0; round < ROUNDS; round++) {
      own.push(await resumeBare(box, agent, id, folder));
      woken.push(
        await timed(async () => {
          const { ok, reason } = await box.json("wake", name);
          if (!ok) throw new Error(reason);
        }),
      );
      await sleepWhenIdle(window, name);
      clicked.push(await timed(() => window.call("node.wake", { nodeId })));
      await sleepWhenIdle(window, name);
    }
    figure(`${agent}: its own resume`, median(own), "ms");
    figure(`${agent}: moorage wake`, median(woken), "ms");
    target(`${agent}: a wake against its own resume`, median(woken) / median(own), 1.2);
    target(`${agent}: the same from a window`, median(clicked) / median(own), 1.2);
  }
}
