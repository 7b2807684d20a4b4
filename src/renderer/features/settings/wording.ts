import type { SettingName } from "../../../protocol/settings.ts";

/** `unset` is what an empty field means. */
type Wording = { label: string; hint?: string; unit?: string; unset?: string };

const WORDING: Partial<Record<SettingName, Wording>> = {
  watch: {
    label: "Watch memory",
    hint: "Measures for the history and the runaway guard: every 15 s, and less often while nothing moves.",
  },
  theme: { label: "Theme" },
  shortcuts: { label: "Keyboard shortcuts" },
  editor: {
    label: "Editor",
    hint: "It opens paths and projects: code, cursor, zed, or any command with {path}, {line}, {column} and {host}.",
    unset: "The first that is found",
  },
  "terminal.fontFamily": { label: "Font", unset: "Default" },
  "terminal.fontSize": { label: "Font size", unit: "px" },
  "terminal.shell": { label: "Shell", hint: "For new terminals, except over SSH.", unset: "Login shell" },
  "terminal.scrollback": { label: "Scrollback", hint: "For new terminals.", unit: "lines" },
  agents: { label: "Your own agents", hint: "They are found by their command, and offered in New task." },
  "budget.memory": {
    label: "Memory for sessions",
    hint: "A size such as 6G, “auto” for all that the machine can hold without pressure, or “off”. Idle agents sleep to make room, and prompts wait for it.",
  },
  "budget.working": {
    label: "Most that work at once",
    hint: "Further prompts wait in the queue.",
    unit: "agents",
    unset: "No limit",
  },
  "worktree.setup": {
    label: "Set-up commands",
    hint: "One runs in each new worktree of its repository, before the agent starts.",
  },
  "notify.command": {
    label: "Command",
    hint: "It is run with the event as JSON on its input, when an agent that you do not see needs you, finishes or crashes.",
    unset: "None",
  },
  "reaper.enabled": {
    label: "Put idle sessions to sleep",
    hint: "For the budget, when memory or ptys are short, or past the cap.",
  },
  "reaper.scope": { label: "Scope", hint: "“All” adds orphans, and never another app’s sessions." },
  "reaper.machines": {
    label: "Also on these SSH machines",
    hint: "An SSH machine is never polled. This is the one exception: where it is on, Moorage stays connected and measures that machine every minute.",
  },
  "reaper.graceHours": {
    label: "Grace",
    hint: "How long a session must be unwatched and silent before it may sleep. Automatic is 6 hours, but a minute or less for an agent whose memory is needed.",
    unit: "hours",
    unset: "Automatic",
  },
  "reaper.idleTimeoutHours": {
    label: "Idle time-out",
    hint: "Sleep after this long even with memory to spare.",
    unit: "hours",
    unset: "Off",
  },
  "reaper.minAvailableMb": {
    label: "Memory is short below",
    hint: "Linux. Automatic is the larger of 1 GB and 10%.",
    unit: "MB",
    unset: "Automatic",
  },
  "reaper.maxDetached": {
    label: "Cap outside open projects",
    hint: "Automatic is 8 to 48, by the machine’s memory.",
    unit: "sessions",
    unset: "Automatic",
  },
  "reaper.batch": { label: "Most in one pass", hint: "A pass runs every 15 s.", unit: "sessions" },
  "reaper.swapFreePercent": {
    label: "Swap is short below",
    hint: "Linux. It counts only while memory is low too.",
    unit: "% free",
  },
  "reaper.psiFullAvg60": {
    label: "Stalls count above",
    hint: "Linux. The share of the last minute in which every task waited for memory.",
    unit: "%",
  },
  "kill.graceSeconds": {
    label: "Time to finish",
    hint: "How long a process has between SIGTERM and SIGKILL.",
    unit: "s",
  },
  "kill.writingGraceSeconds": {
    label: "Time to finish writing",
    hint: "A process that keeps writing has this long.",
    unit: "s",
  },
  "runaway.pause": {
    label: "Pause a runaway process unasked",
    hint: "You are told, and can let it continue. A shell takes it as it does Ctrl+Z, and runs the rest of its line.",
  },
  "delegation.reach": {
    label: "May prompt, sleep and end",
    hint: "“Own” is the nodes that the agent started itself. This guards against mistakes, and is no sandbox.",
  },
  "delegation.answer": {
    label: "May answer questions",
    hint: "An agent can then allow a command for which another asks permission.",
  },
};

const SECTIONS: Record<string, string> = {
  "": "General",
  worktree: "Worktrees",
  notify: "Notifications",
  kill: "Ending processes",
  delegation: "Agents that drive agents",
  runaway: "Runaway guard",
};

export const capitalised = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);

export const wordingOf = (name: SettingName): Wording => WORDING[name] ?? { label: name };

export function sectionOf(name: SettingName): string {
  const prefix = name.split(".").slice(0, -1).join(" ");
  return SECTIONS[prefix] ?? capitalised(prefix);
}
