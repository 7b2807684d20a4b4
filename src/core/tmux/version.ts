import type { EmojiJoining } from "../../protocol/terminals.ts";
export type TmuxVersion = { text: string; atLeast(major: number, minor: number): boolean };

/** A build with no number, such as `tmux master`, is taken for a recent one. */
export function parseVersion(output: string): TmuxVersion {
  const [, major, minor] = /^tmux (?:next-)?(\d+)\.(\d+)/.exec(output) ?? [];
  const rank = major ? Number(major) * 100 + Number(minor) : Number.POSITIVE_INFINITY;
  const version = { text: output.trim(), atLeast: (a: number, b: number) => rank >= a * 100 + b };
  if (!version.atLeast(3, 1)) throw new Error(`${version.text} is too old: Moorage needs tmux 3.1 or later.`);
  return version;
}

/** A server of another version than the installed tmux, whose own program cannot be run any more. */
export type VersionGap = { serverPid: number; canAttach: boolean; cause: string };

export function gapBetween(serverPid: number, server: TmuxVersion, installed: TmuxVersion): VersionGap {
  // 3.6 changed how a client hands its terminal to the server.
  const canAttach = server.atLeast(3, 6) === installed.atLeast(3, 6);
  const effect = canAttach
    ? "The two may not understand each other."
    : "No terminal can attach to it, but its sessions live on.";
  const cause = `The server is ${server.text}, whose program is gone, and ${installed.text} is installed. ${effect}`;
  return { serverPid, canAttach, cause };
}

export const emojiJoiningOf = (version: TmuxVersion): EmojiJoining =>
  version.atLeast(3, 4) ? "all" : version.atLeast(3, 3) ? "joiner" : "none";
