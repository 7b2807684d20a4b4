import type { Stamp } from "../machine/snapshot.ts";
import type { TmuxCommand } from "./command.ts";

export const STAMP_FORMAT = "#{@moorage-run}:#{@moorage-profile}:#{@moorage-title}";

/** The title is encoded, so that no text of the user's is ever part of a tmux format. */
export const stampCommands = (target: string, { run, profile, title }: Stamp): TmuxCommand[] => [
  ["set-option", "-t", target, "@moorage-run", run],
  ["set-option", "-t", target, "@moorage-profile", profile],
  ["set-option", "-t", target, "@moorage-title", Buffer.from(title).toString("base64url")],
];

export function parseStamp(text: string): Stamp | null {
  const [, run, profile, title = ""] = /^([\w-]{1,64}):([\w-]+):([\w-]*)$/.exec(text) ?? [];
  return run && profile ? { run, profile, title: Buffer.from(title, "base64url").toString() } : null;
}
