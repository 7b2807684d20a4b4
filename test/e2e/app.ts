import { onTestFinished } from "vitest";
import { Sandbox, until } from "../support/sandbox.ts";
import { installStandIns, ready, tell } from "../support/stand-ins.ts";
import { type Edition, launch } from "../support/windows.ts";
import { nodes, promptIn } from "./screen.ts";

/** Cleared away after the windows that were opened on it. */
export function newSandbox(): Sandbox {
  const sandbox = new Sandbox();
  onTestFinished(() => sandbox.dispose());
  return sandbox;
}

/** The whole product on real tmux, at its first start. */
export async function startApp(edition: Edition) {
  const sandbox = newSandbox();
  const window = await launch(edition, sandbox);
  return {
    ...window,
    sandbox,
    async crashAndRestart() {
      await window.crash();
      return (await launch(edition, sandbox)).page;
    },
  };
}

/** The app at its first start, with stand-in agents installed. `arrange` sees the sandbox before it starts. */
export async function startWithAgents(edition: Edition, arrange: (sandbox: Sandbox) => void = () => {}) {
  const sandbox = newSandbox();
  installStandIns(sandbox);
  // A busy machine must not count as short of memory in tests that are not about that.
  sandbox.write("profile/settings.json", '{ "reaper": { "minAvailableMb": 1, "psiFullAvg60": 100 } }');
  arrange(sandbox);
  const { page } = await launch(edition, sandbox);
  await promptIn(nodes(page));
  return { page, sandbox };
}

/** A node with an idle agent that can be resumed, and that holds that much memory besides its own. */
export async function addIdleAgent(sandbox: Sandbox, title: string, megabytes = 1) {
  const { name } = await sandbox.json("new", "--title", title, "--", "claude", "--hold", `${megabytes}`);
  const id = await ready(sandbox, name);
  const status = async () => (await sandbox.json("status")).sessions.find((each) => each.name === name);
  await tell(sandbox, name, ["hello"]);
  // A turn that nobody saw is told a second late, in the middle of whatever the test does next.
  await until(async () => (await status()).turn === "working");
  await tell(sandbox, name, ["done"]);
  // An idle clock starts when the turn's end is seen, which left to the timer can be after the next agent's.
  await until(async () => {
    const { turn, agent } = await status();
    return turn === "idle" && agent.unresumable === null;
  });
  return { name, id };
}
