import type { Settings } from "../../protocol/settings.ts";
import type { Agent } from "./agent.ts";
import { claude } from "./kinds/claude.ts";
import { codex } from "./kinds/codex.ts";
import { gemini } from "./kinds/gemini.ts";
import { opencode } from "./kinds/opencode.ts";
import { PRESENCE_ONLY } from "./kinds/presence-only.ts";

export const BUILT_IN_AGENTS: Agent[] = [claude, codex, gemini, opencode, ...PRESENCE_ONLY];

/** Ours, and those that the user added in settings. */
export const knownAgents = ({ agents }: Pick<Settings, "agents">): Agent[] => [
  ...BUILT_IN_AGENTS,
  ...agents
    .filter(({ name }) => !BUILT_IN_AGENTS.some((agent) => agent.name === name))
    .map(({ name, label, command }) => ({ name, label: label ?? name, commands: [command ?? name] })),
];
