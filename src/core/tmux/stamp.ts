import type { RunId } from "../../protocol/names.ts";
import type { TmuxCommand } from "./command.ts";
import type { Stamp } from "./session.ts";

/** Every process of a run inherits it. */
export const RUN_VARIABLE = "MOORAGE_RUN";

export const STAMP_FORMAT = "#{@moorage-run}:#{@moorage-profile}:#{@moorage-title}";

/** The title is encoded, so that no text of the user's is ever part of a tmux format. */
export const stampCommands = (target: string, { run, profile, title }: Stamp): TmuxCommand[] => [
  ["set-option", "-t", target, "@moorage-run", run],
  ["set-option", "-t", target, "@moorage-profile", profile],
  ["set-option", "-t", target, "@moorage-title", Buffer.from(title).toString("base64url")],
];

export function parseStamp(text: string): Stamp | null {
  const [, run, profile, title = ""] = /^([\w-]{1,64}):([\w-]+):([\w-]*)$/.exec(text) ?? [];
  return run && profile
    ? { run: run as RunId, profile, title: Buffer.from(title, "base64url").toString() }
    : null;
}
