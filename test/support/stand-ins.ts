import { readFileSync } from "node:fs";
import { type Sandbox, until } from "./sandbox.ts";

export const STAND_IN = `#!/usr/bin/env node\n${readFileSync(new URL("stand-in-agent.cjs", import.meta.url), "utf8")}`;

/** Puts stand-in agents first on the PATH. See stand-in-agent.cjs for the orders that they take. */
export function installStandIns(box: Sandbox, names = ["claude", "codex", "gemini", "aider"]): void {
  for (const name of names) box.write(`bin/${name}`, STAND_IN, 0o755);
}

/** Waits for the nth stand-in to start in a session, and returns its conversation's id. */
export async function ready(box: Sandbox, name: string, nth = 1, socket?: string): Promise<string> {
  return until(async () => [...(await box.screen(name, socket)).matchAll(/ready (\S+) with/g)][nth - 1]?.[1]);
}

/** An order is no typing of a person's, so what is noted of that stays as it was. */
function typeUnnoted(box: Sandbox, name: string, line: string, socket = "node-terminal") {
  const target = ["-t", `=${name}:`];
  return box.tmux(
    socket,
    ...["set-option", "-F", ...target, "@before", "#{@moorage-typed}", ";"],
    ...["send-keys", ...target, "-l", line, ";", "send-keys", ...target, "Enter", ";"],
    ...["set-option", "-F", ...target, "@moorage-typed", "#{@before}"],
  );
}

/** Gives orders one by one: `ask`, `done`, `blank`, `job`, `helper`, `server`, `build`, `nest`, `wander`, `clear`, `run COMMAND`, or any other line as a prompt.
 * The turn of one that begins with `quickly` ends at once, and one that begins with `belatedly` is recorded after 5 s. */
export async function tell(box: Sandbox, name: string, orders: string[], socket?: string): Promise<void> {
  for (const order of orders) {
    const count = async () => (await box.screen(name, socket)).split(`did ${order}\n`).length;
    const before = await count();
    await typeUnnoted(box, name, order, socket);
    await until(async () => (await count()) > before);
  }
}

/** A session whose agent has had one turn and is idle, so that it can be resumed. */
export async function idleAgent(box: Sandbox, ...command: string[]): Promise<{ name: string; id: string }> {
  const { name } = await box.json("new", "--", ...(command.length > 0 ? command : ["claude"]));
  const id = await ready(box, name);
  await tell(box, name, ["hello", "done"]);
  return { name, id };
}

/** The same, typed by hand in a new terminal. */
export async function typedAgent(box: Sandbox, line: string): Promise<{ name: string; id: string }> {
  const { name } = await box.json("new");
  await until(async () => (await box.screen(name)).includes("$"));
  await box.type(name, line);
  const id = await ready(box, name);
  await tell(box, name, ["hello", "done"]);
  return { name, id };
}

const OF_THE_PANE = /^(TMUX|TMUX_PANE|MOORAGE_RUN|SHLVL|OLDPWD|_)$/;

/** What the kernel says of the stand-in in a session, less the variables that differ from pane to pane. */
export async function agentOf(box: Sandbox, name: string) {
  const { pid } = (await box.json("status")).sessions.find((session) => session.name === name).agent;
  const wordsIn = (file: string) => readFileSync(`/proc/${pid}/${file}`, "utf8").split("\0").slice(0, -1);
  const entries = wordsIn("environ").map((entry) => entry.split(/=(.*)/s, 2));
  return {
    args: wordsIn("cmdline").slice(2),
    variables: Object.fromEntries(entries.filter(([each]) => !OF_THE_PANE.test(each))),
  };
}
