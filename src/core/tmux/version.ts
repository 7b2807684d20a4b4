export type TmuxVersion = { text: string; atLeast(major: number, minor: number): boolean };

/** A build with no number, such as `tmux master`, is taken for a recent one. */
export function parseVersion(output: string): TmuxVersion {
  const [, major, minor] = /^tmux (?:next-)?(\d+)\.(\d+)/.exec(output) ?? [];
  const rank = major ? Number(major) * 100 + Number(minor) : Number.POSITIVE_INFINITY;
  const version = { text: output.trim(), atLeast: (a: number, b: number) => rank >= a * 100 + b };
  if (!version.atLeast(3, 1)) throw new Error(`${version.text} is too old: Moorage needs tmux 3.1 or later.`);
  return version;
}
