import type { Place } from "../store/resumption.ts";
import { splitWords } from "../support/programs.ts";
import { holdsSecret } from "./flags.ts";

/** Variables that choose an account or an environment, and are no secret. A resumed agent gets them again. */
const KEPT = splitWords(`
  PATH VIRTUAL_ENV CONDA_PREFIX CONDA_DEFAULT_ENV XDG_CONFIG_HOME XDG_DATA_HOME CLAUDE_CONFIG_DIR
  CODEX_HOME GEMINI_CLI_HOME OPENCODE_CONFIG OPENCODE_CONFIG_DIR CLAUDE_CODE_USE_BEDROCK
  CLAUDE_CODE_USE_VERTEX AWS_PROFILE AWS_REGION GOOGLE_CLOUD_PROJECT ANTHROPIC_BASE_URL ANTHROPIC_MODEL`);

export const PLACE_VARIABLES = [...KEPT, "HOME", "PWD"];

/** `PWD` is where it was started, even if it has changed folder since. */
export function placeOf(all: Record<string, string>, currentFolder: string | null): Place | null {
  const { HOME, PWD, ...variables } = all;
  const folder = PWD?.startsWith("/") ? PWD : currentFolder;
  if (variables.ANTHROPIC_BASE_URL && holdsSecret([variables.ANTHROPIC_BASE_URL]))
    delete variables.ANTHROPIC_BASE_URL;
  return HOME && folder ? { folder, home: HOME, variables } : null;
}
