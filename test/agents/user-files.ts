import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const CONFIGS = [
  ".bash_profile",
  ".claude/settings.json",
  ".codex/config.toml",
  ".codex/app-server-daemon/settings.json",
  ".gemini/settings.json",
  ".gemini/trustedFolders.json",
  ".config/opencode/opencode.json",
  ".copilot/settings.json",
  ".copilot/mcp-config.json",
  ".qwen/trustedFolders.json",
  ".pi/agent/models.json",
];

/** The user's own files, as bytes. */
export const readUserFiles = (home: string) =>
  Object.fromEntries(CONFIGS.map((file) => [file, readFileSync(join(home, file), "latin1")]));

/** Claude Code keeps counters beside its settings in this file, and writes it at every start. */
export function readClaudeState(home: string) {
  const { mcpServers, projects, customApiKeyResponses } = JSON.parse(
    readFileSync(join(home, ".claude.json"), "utf8"),
  );
  return { mcpServers, projects, customApiKeyResponses };
}

/** Codex and OpenCode add these on their first starts, whoever starts them. With them there, any change is ours. */
export function addWhatAgentsAdd(home: string): void {
  appendFileSync(
    join(home, ".codex/config.toml"),
    '\n[tui]\nscreen_reader_detection_done = true\n\n[tui.model_availability_nux]\n"gpt-6.1-sol" = 4\n',
  );
  const file = join(home, ".config/opencode/opencode.json");
  writeFileSync(
    file,
    readFileSync(file, "utf8").replace("{", '{ "$schema": "https://opencode.ai/config.json",'),
  );
}
