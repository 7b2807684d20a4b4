import { z } from "zod";
import type { Turn } from "../../protocol/agents.ts";
import type { TerminalStream } from "../../protocol/client.ts";
import { unwrap } from "../../protocol/reply.ts";
import { runScript } from "../support/programs.ts";
import type { Scene } from "./scene.ts";

const Count = z.coerce.number().int();
const Start = z
  .tuple([Count, z.string(), Count, z.string()], z.string())
  .transform(([pid, conversation, turns, folder, ...args]) => ({ pid, conversation, turns, folder, args }));

/** One run of the stand-in agent, as it tells of itself. */
export type Start = z.infer<typeof Start>;

/** Has `begin` start the stand-in, and waits until it is at its prompt. */
export async function startOf<Result>(scene: Scene, begin: () => Promise<Result>): Promise<[Start, Result]> {
  await runScript(scene.machine, 'rm -f "$1"', [scene.path("start")]);
  const result = await begin();
  const text = await scene.until(() => scene.read("start"), "The stand-in agent has not started");
  return [Start.parse(text.split("\0").slice(0, -1)), result];
}

/** The stand-in agent in a node, with a terminal on it as a window would have. */
export class StandInAgent {
  readonly nodeId: string;
  readonly start: Start;
  readonly #scene: Scene;
  readonly #terminal: TerminalStream;
  /** All that its terminal has been sent. */
  shown = "";

  static async open(scene: Scene, folder: string, args: string[]): Promise<StandInAgent> {
    const { node } = scene.stage;
    const program = node ? [node, scene.path("claude.cjs")] : ["/bin/sh", scene.path("claude")];
    await runScript(scene.machine, 'mkdir -p "$1"', [folder]);
    const [start, nodeId] = await startOf(scene, () => scene.start([...program, ...args], folder));
    const agent = new StandInAgent(scene, nodeId, start);
    unwrap(await agent.#terminal.attached);
    await scene.until(() => agent.shown, "Its terminal shows nothing");
    return agent;
  }

  private constructor(scene: Scene, nodeId: string, start: Start) {
    this.#scene = scene;
    this.nodeId = nodeId;
    this.start = start;
    const output = (data: string, parsed: () => void) => {
      this.shown += data;
      parsed();
    };
    this.#terminal = scene.client.attach(nodeId, { cols: 100, rows: 30 }, { output, closed: () => {} });
  }

  press(keys: string): void {
    this.#terminal.write(keys);
  }

  /** Types a line that it has not had before, and waits until it has read it. Returns how often it has been continued. */
  async say(line: string, otherwise = "The stand-in agent has not read what was typed"): Promise<number> {
    this.press(`${line}\r`);
    const heard = async () =>
      (await this.#scene.read(`heard.${this.start.pid}`))
        .split("\n")
        .find((each) => each.endsWith(` ${line}`));
    return Number.parseInt(await this.#scene.until(heard, otherwise), 10);
  }
}

/** Waits until Moorage shows that very run of the agent, in that turn. */
export async function shownAs(scene: Scene, nodeId: string, { pid, conversation }: Start, wanted: Turn) {
  let wrong = "";
  const isRight = async () => {
    const { agent, turn } = await scene.status(nodeId);
    if (!agent) wrong = "Moorage sees no agent";
    else if (agent.pid !== pid) wrong = `Moorage takes pid ${agent.pid} for the agent, which is pid ${pid}`;
    else if (agent.conversation !== conversation)
      wrong = `Moorage does not know the agent's conversation (${agent.unresumable ?? "it has another"})`;
    else wrong = turn === wanted ? "" : `Moorage shows the turn as ${turn} while it is ${wanted}`;
    return !wrong;
  };
  await scene.until(isRight, () => wrong);
}
