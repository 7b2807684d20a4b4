import { RUN_VARIABLE } from "../core/tmux/stamp.ts";
import type { Origin } from "../protocol/messages.ts";

/** What agents set for the commands that they run. */
const OF_AN_AGENT = ["CLAUDECODE", "CODEX_THREAD_ID", "GEMINI_CLI", "OPENCODE", "QWEN_CODE", "COPILOT_CLI"];

/** `moorage mcp` sets `isAgent` itself, since nobody else would call it. */
export const origin: Origin = {
  pid: process.pid,
  run: process.env[RUN_VARIABLE],
  pane: process.env.TMUX_PANE,
  isAgent: OF_AN_AGENT.some((name) => process.env[name]),
};
