import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { MOORAGE, ROOT } from "../support/sandbox.ts";
import { test } from "./fixture.ts";
import { AGENTS, prepareRigHome } from "./rig.ts";

const MANUAL = readFileSync(join(ROOT, "docs/prompts.md"), "utf8");

describe.for(AGENTS)("%s, set up as the manual says,", (agent) => {
  test("offers the skill to its model", async ({ app, box }) => {
    const folder = { claude: ".claude/skills", qwen: ".qwen/skills" }[agent] ?? ".agents/skills";
    expect(MANUAL).toContain(`~/${folder}`);
    const { stdout } = await box.moorage("skill");
    box.write(`home/${folder}/mock-skill/SKILL.md`, stdout.replace("name: moorage", "name: mock-skill"));
    const terminal = await app.typeByHand(agent);
    await terminal.prompt("MOCK_PLAIN", /mock-plain-done/);
    expect(readFileSync(join(box.root, "model.log"), "utf8")).toContain("The request has mock-skill.");
  });

  const line = new RegExp(`^${agent} mcp add .*`, "m").exec(MANUAL)?.[0];
  test.runIf(line)("has the MCP server", async ({ box }) => {
    await prepareRigHome(box);
    box.program("moorage", `exec ${process.execPath} ${MOORAGE} "$@"`);
    const { stdout, stderr } = await box.run("bash", ["-lc", `cd project && ${line} && ${agent} mcp list`]);
    // Codex lists its servers without starting them.
    expect(stdout + stderr).toMatch(
      agent === "codex" ? /moorage +moorage +mcp .*enabled/ : /moorage: .*\bConnected/,
    );
  });
});
