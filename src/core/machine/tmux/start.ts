import type { Socket } from "../../../protocol/names.ts";
import type { Scheme } from "../../../protocol/terminals.ts";
import { alertCommands } from "../../tmux/alerts.ts";
import { type Arrangement, arrangeCommands } from "../../tmux/arrangement.ts";
import { exactName, type TmuxCommand } from "../../tmux/command.ts";
import { type Launch, markCommands } from "../../tmux/launch.ts";
import { anyServer, resizeWindow, sessionOptions, windowOptions } from "../../tmux/options.ts";
import { schemeCommand } from "../../tmux/scheme.ts";
import { EXIT_WHEN_EMPTY } from "../../tmux/server.ts";
import type { Stamp } from "../../tmux/session.ts";
import { stampCommands } from "../../tmux/stamp.ts";
import type { TmuxVersion } from "../../tmux/version.ts";
import { noteUnopened } from "../../tmux/visits.ts";
import type { TerminalSize } from "../machine.ts";

/** What every session of ours is given, whether it is started or adopted. */
export type Outfit = {
  stamp: Stamp;
  historyLines: number;
  /** What a pane runs that is added by hand. Null leaves that to tmux. */
  paneCommand: string | null;
};

export type NewSession = Outfit & {
  socket: Socket;
  name: string;
  size: TerminalSize;
  /** Null if no window has said. */
  scheme: Scheme | null;
  arrangement: Arrangement;
  /** One for each pane of the arrangement, in its order. */
  launches: Launch[];
};

/** One call of tmux, since each can take only one input. `argv` is what its pane is to run. */
export type Step = { launch: Launch; commands(argv: string[]): TmuxCommand[] };

export const outfitCommands = (target: string, outfit: Outfit, version: TmuxVersion): TmuxCommand[] => [
  ...stampCommands(target, outfit.stamp),
  ...anyServer(version),
  ...sessionOptions(target, outfit.historyLines),
  ...(outfit.paneCommand ? [["set-option", "-t", target, "default-command", outfit.paneCommand]] : []),
];

/** Each new pane becomes the current one, so the session's name leads to it. */
export function startSteps(session: NewSession, version: TmuxVersion): Step[] {
  const { name, size, arrangement, launches } = session;
  const target = exactName(name);
  const begin = [
    // The history limit applies only to panes made after it is set, so the first is a placeholder.
    ["new-session", "-d", "-E", "-s", name, "-x", String(size.cols), "-y", String(size.rows), "sleep", "60"],
    EXIT_WHEN_EMPTY,
    ...outfitCommands(target, session, version),
  ];
  const front = arrangement.findIndex(({ isActive }) => isActive) - (arrangement.length - 1);
  const places = arrangement.flatMap((window) => window.panes.map((pane) => ({ window, pane })));
  return launches.map((launch, index): Step => {
    const { window, pane } = places[index] ?? {};
    const [opensWindow, closesWindow] = [pane === window?.panes[0], pane === window?.panes.at(-1)];
    const isLast = index === launches.length - 1;
    const open = (argv: string[]) => [
      ...(index === 0 ? begin : []),
      ["new-window", ...(index === 0 ? ["-k", "-t", `${target}^`] : ["-t", target]), ...argv],
      ...windowOptions(target, version),
      schemeCommand(target, session.scheme),
      resizeWindow(target, size),
    ];
    // Tiled, there is room for the next split.
    const split = (argv: string[]) => [
      ["split-window", "-t", target, ...argv],
      ["select-layout", "-t", target, "tiled"],
    ];
    return {
      launch,
      commands: (argv) => [
        ...(opensWindow ? open(argv) : split(argv)),
        ...markCommands(target, launch),
        ...alertCommands(target, version),
        ...(window && closesWindow && launches.length > 1
          ? [...arrangeCommands(target, window), ...(window.isZoomed ? [] : [resizeWindow(target, size)])]
          : []),
        ...(isLast && front < 0 ? [["select-window", "-t", `${target}${front}`]] : []),
        ...(launches.length === 1 && version.atLeast(3, 2) ? [noteUnopened(target)] : []),
      ],
    };
  });
}
