import type { Command } from "commander";

/** By a command's words after `moorage`. Each is what follows those words. */
const EXAMPLES: Record<string, string[]> = {
  open: [""],
  ls: ["", "--host build --watch"],
  new: ['--cwd ~/shop --title api --prompt "Fix the failing test" -- claude', "--worktree login -- codex"],
  kill: ["api", "--strays"],
  status: ["--all-hosts"],
  attach: ["api"],
  send: ['api "Now update the docs" --wait'],
  wait: ["api web --any --timeout 600"],
  read: ["api --screen"],
  answer: ["api allow"],
  prompts: [""],
  "prompts show": ["3fa9c1d20b7e"],
  "prompts retry": ['3fa9c1d20b7e "Fix only the login test"'],
  "prompts first": ["3fa9c1d20b7e"],
  "prompts cancel": ["3fa9c1d20b7e"],
  search: ["rate limit --limit 5"],
  diff: ["api --stat"],
  worktrees: ["--remove login"],
  forward: ["3000 --host build"],
  focus: ["api"],
  sleep: ["api"],
  wake: ["api"],
  import: ["48213"],
  budget: [""],
  "budget move": ["api 1"],
  reap: ["--dry-run"],
  free: ["4G --dry-run"],
  pause: ["48213"],
  continue: ["48213"],
  log: ["--follow"],
  skill: [""],
  mcp: [""],
  daemon: [""],
  "daemon install": [""],
  "daemon restart": [""],
  "daemon uninstall": [""],
  serve: ["--port 7420"],
  relay: [""],
  relays: ["--add build"],
  share: ["--key laptop.pub --view --project shop"],
  guests: ["--cut-off laptop"],
  profiles: [""],
  "profiles take": ["old-laptop"],
  doctor: ["--mend"],
  completion: ["bash"],
};

export function addExamples(parent: Command, above = ""): void {
  for (const command of parent.commands) {
    const words = `${above}${command.name()}`;
    const lines = EXAMPLES[words]?.map((rest) => `  moorage ${words} ${rest}`.trimEnd());
    if (lines)
      command.addHelpText("after", `\n${lines.length > 1 ? "Examples" : "Example"}:\n${lines.join("\n")}`);
    addExamples(command, `${words} `);
  }
}
