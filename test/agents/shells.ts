import { join } from "node:path";
import type { Sandbox } from "../support/sandbox.ts";

export const SHELLS = ["bash", "fish", "zsh"] as const;
export type ShellName = (typeof SHELLS)[number];

const { MOORAGE_AGENT_CACHE, MOORAGE_STARSHIP } = process.env;

/** The last line of each theme's prompt. */
export const SHELL_PROMPT = /❯ *$/m;

/**
 * Sets a rig home's shells up as people's are: Starship in bash and fish, Pure with its worker in zsh, direnv in all
 * three, and an alias for the agent. `.envrc` in the project sets `FROM_DIRENV`.
 */
export async function furnishShells(box: Sandbox, agent: string, aliasFlags: string): Promise<void> {
  const alias = aliasFlags ? `alias ${agent}='${agent} ${aliasFlags}'` : "";
  box.write(
    "home/.shell-additions",
    `eval "$(${MOORAGE_STARSHIP} init bash)"\neval "$(direnv hook bash)"\n${alias}\n`,
  );
  box.write(
    "home/.zshrc",
    `. ~/.rig-variables
fpath+=(${MOORAGE_AGENT_CACHE}/node_modules/pure-prompt)
. ${MOORAGE_AGENT_CACHE}/node_modules/pure-prompt/async.zsh
. ${MOORAGE_AGENT_CACHE}/node_modules/pure-prompt/pure.zsh
eval "$(direnv hook zsh)"
${alias}\n`,
  );
  box.write(
    "home/.config/fish/config.fish",
    `source ~/.rig-variables
set fish_greeting
${MOORAGE_STARSHIP} init fish | source
direnv hook fish | source
${alias}\n`,
  );
  // Or fish would read every manual page, in the background, at its first start.
  box.write("home/.local/share/fish/generated_completions/none", "");
  box.write("home/.cache/fish/generated_completions/none", "");
  box.write("home/project/.envrc", "export FROM_DIRENV='a value of  the folder'\n");
  await box.run("git", ["init", "-q", join(box.home, "project")]);
  const { status, stderr } = await box.run("direnv", ["allow", join(box.home, "project")]);
  if (status !== 0) throw new Error(stderr);
}
