import { readFileSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { AGENTS, AgentTerminal, FRAME, prepareRigHome } from "../../test/agents/rig.ts";
import { furnishShells, SHELL_PROMPT, SHELLS } from "../../test/agents/shells.ts";
import { supervise } from "../../test/support/client.ts";
import { MB, type Sandbox } from "../../test/support/sandbox.ts";
import { availableBytes } from "../kernel.ts";
import { figure, median, target } from "../measure.ts";

const FLEET = 21;
/** Long enough for the agents to have collected the garbage of their start. */
const REST_MS = 120_000;

/** What the kernel counts as processes' own, and so what the forecast is of. */
function heldBytes(): number {
  const lines = readFileSync("/proc/meminfo", "utf8").matchAll(/^(?:AnonPages|Shmem|PageTables):\s+(\d+)/gm);
  return 1024 * [...lines].reduce((sum, [, kilobytes]) => sum + Number(kilobytes), 0);
}

/** A virtual machine takes freed pages aside for some seconds, while it offers them to its host. */
async function settledAvailableBytes(): Promise<number> {
  await delay(20_000);
  const readings: number[] = [];
  for (let count = 0; count < 9; count++) readings.push(await delay(500).then(availableBytes));
  return median(readings);
}

export default async function (box: Sandbox) {
  const folder = await prepareRigHome(box);
  await furnishShells(box, "", "");
  const window = await supervise(box);
  const terminals: AgentTerminal[] = [];
  for (let index = 0; index < FLEET; index++) {
    const agent = AGENTS[index % AGENTS.length];
    const environment = { ...box.env, SHELL: `/usr/bin/${SHELLS[index % SHELLS.length]}` };
    const { name } = await window.call("node.create", {
      place: { machine: "local", folder },
      frame: FRAME,
      environment,
    });
    const terminal = new AgentTerminal(box, agent, name);
    await terminal.shows(SHELL_PROMPT);
    await box.type(name, agent);
    await terminal.prompt("MOCK_PLAIN", /mock-plain-done/);
    terminals.push(terminal);
  }
  await delay(REST_MS);
  const { sessions } = await window.sweep();
  const { leftAlone } = await window.call("free.plan", { machine: "local", bytes: 2 ** 40 });

  const [availableBefore, heldBefore] = [await settledAvailableBytes(), heldBytes()];
  const { expectedBytes, ended, warnings } = await box.json("free", "1T", "--yes");
  const releasedBytes = heldBefore - heldBytes();
  const gainedBytes = (await settledAvailableBytes()) - availableBefore;

  const bytesOf = (rows) => rows.reduce((sum, { memoryBytes }) => sum + memoryBytes, 0);
  const awake = sessions.filter(({ name }) => !ended.some((each) => each.name === name));
  for (const { title, reason } of leftAlone) console.log(`  ${title} was left alone. ${reason}`);
  for (const warning of warnings) console.log(`  ${warning}`);
  figure(`held by ${sessions.length} agents, typed by hand`, bytesOf(sessions) / MB, "MB");
  target("the share of that which was not given back", (100 * bytesOf(awake)) / bytesOf(sessions), 5, "%");
  figure("the forecast", expectedBytes / MB, "MB");
  figure("released: anonymous and shared pages, and page tables", releasedBytes / MB, "MB");
  target("the forecast's error against that", Math.abs(100 * (expectedBytes / releasedBytes - 1)), 1, "%");
  figure("gained: available memory, with the per-CPU lists", gainedBytes / MB, "MB");
  target("the forecast's error against this", Math.abs(100 * (expectedBytes / gainedBytes - 1)), 1, "%");

  let whole = 0;
  for (const terminal of terminals)
    if ((await box.json("wake", terminal.name)).ok && (await terminal.earlierTurns()) === 1) whole++;
  target("agents that did not wake with their turn", FLEET - whole, 0, "");
}
