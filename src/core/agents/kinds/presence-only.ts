import type { Agent } from "../agent.ts";

/** These are found, but their turns are unknown and they are never put to sleep unasked. */
export const presenceOnly: Agent[] = [
  { name: "aider", label: "aider", commands: ["aider"] },
  { name: "cursor", label: "Cursor Agent", commands: ["cursor-agent"], paths: /\/cursor-agent\/versions\// },
  { name: "amp", label: "Amp", commands: ["amp"], paths: /\/@(sourcegraph\/amp|ampcode\/cli)\// },
  { name: "droid", label: "Droid", commands: ["droid"] },
];
