// Every agent that is built in.
export { claude } from "./claude.ts";
export { codex } from "./codex.ts";
export { copilot } from "./copilot.ts";
export { gemini } from "./gemini.ts";
export { opencode } from "./opencode.ts";
export { pi } from "./pi.ts";
export { presenceOnly } from "./presence-only.ts";
export { qwen } from "./qwen.ts";
