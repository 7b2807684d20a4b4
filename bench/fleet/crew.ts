import { appendFileSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { AGENTS, type AgentName, prepareRigHome } from "../../test/agents/rig.ts";
import { furnishShells } from "../../test/agents/shells.ts";
import { Sandbox } from "../../test/support/sandbox.ts";

export const KINDS = (["claude", "codex", "gemini", "opencode"] as const).filter((kind) =>
  AGENTS.includes(kind),
);
export const SIZE = Number(process.env.MOORAGE_FLEET_SIZE || 200);
export const TURNS = [1, 2];

/** It shares no factor with the number of kinds, so each project has all of them. */
const PROJECTS = 11;

export type Member = { kind: AgentName; number: number };

export const crewOf = (size: number): Member[] =>
  Array.from({ length: size }, (_, number) => ({ kind: KINDS[number % KINDS.length], number }));

export const folderOf = (root: string, { number }: Pick<Member, "number">) =>
  join(root, `part-${number % PROJECTS}`);

const tagOf = ({ number }: Member, turn: number) => `agent${number}turn${turn}`;

export const promptOf = (member: Member, turn: number) => `MOCK_RECALL ${tagOf(member, turn)}`;

/** The mock model names every prompt that it was sent with this one. */
export const answerOf = (member: Member, turn: number) =>
  `mock-recall ${TURNS.slice(0, turn)
    .map((each) => tagOf(member, each))
    .join(" ")}.`;

/** By the model's own count, how often each prompt began a turn. */
export function timesHeard(box: Sandbox): (member: Member, turn: number) => number {
  const heard = readFileSync(join(box.root, "model.log"), "utf8").match(/^heard .*/gm) ?? [];
  const tags = heard.map((line) => line.match(/agent\d+turn\d/g)?.at(-1));
  return (member, turn) => tags.filter((tag) => tag === tagOf(member, turn)).length;
}

/** Each run has a home of its own, with a shell that is set up as people's are. */
export async function inFreshHome<Result>(
  outer: Sandbox,
  run: (box: Sandbox, folder: string) => Promise<Result>,
) {
  const box = new Sandbox();
  outer.onDispose(() => box.dispose());
  const folder = await prepareRigHome(box);
  for (let number = 0; number < PROJECTS; number++) {
    mkdirSync(folderOf(folder, { number }));
    appendFileSync(
      join(box.home, ".codex/config.toml"),
      `[projects."${folderOf(folder, { number })}"]\ntrust_level = "trusted"\n`,
    );
  }
  // Its very first start makes its database, and a second one beside that fails.
  if (KINDS.includes("opencode")) await box.run("bash", ["-lc", "opencode db 'SELECT 1'"]);
  await furnishShells(box, "", "");
  return run(box, folder).finally(() => box.dispose());
}
