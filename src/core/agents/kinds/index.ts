// Every agent that is built in.
export { claude } from "./claude.ts";
export { codex } from "./codex.ts";
export { gemini } from "./gemini.ts";
export { opencode } from "./opencode.ts";
export { presenceOnly } from "./presence-only.ts";
