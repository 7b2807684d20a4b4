import { groupBy } from "../../protocol/collections.ts";
import type { TmuxCommand } from "./command.ts";
import { LAUNCH_FORMAT, parseLaunch } from "./launch.ts";

export type ArrangedPane = { slot: string; folder: string; isActive: boolean };

export type ArrangedWindow = {
  /** Null unless somebody named it. */
  name: string | null;
  /** In tmux's own notation, which gives the panes their places in order. */
  layout: string;
  isActive: boolean;
  isZoomed: boolean;
  panes: ArrangedPane[];
};

/** A session's windows and panes. */
export type Arrangement = ArrangedWindow[];

const FIELDS = [
  ...["#{window_id}", "#{window_layout}", "#{window_active}", "#{window_zoomed_flag}"],
  ...[
    "#{?automatic-rename,,#{window_name}}",
    "#{pane_id}",
    LAUNCH_FORMAT,
    "#{pane_active}",
    "#{pane_current_path}",
  ],
];

/** Names and folders may hold any character, so each field follows a fence. */
export const listArrangement = (target: string, fence: string): TmuxCommand => [
  ...["list-panes", "-s", "-t", target, "-F"],
  FIELDS.map((field) => fence + field).join(""),
];

/** `paneIds` is by slot. A dead pane has no folder. */
export function parseArrangement(output: string, fence: string, serverPid: number) {
  const values = output.split(fence).slice(1);
  const rows = Array.from({ length: values.length / FIELDS.length }, (_, index) => {
    const [window, layout = "", active, zoomed, name, id = "", launch = "", paneActive, folder = ""] =
      values.slice(index * FIELDS.length);
    return {
      id,
      window,
      shared: { name: name || null, layout, isActive: active === "1", isZoomed: zoomed === "1" },
      pane: {
        slot: parseLaunch(launch, serverPid, id).slot,
        folder: folder.replace(/\n$/, ""),
        isActive: paneActive === "1",
      },
    };
  });
  const arrangement: Arrangement = [...groupBy(rows, ({ window }) => window).values()].flatMap((panes) =>
    panes[0] ? { ...panes[0].shared, panes: panes.map(({ pane }) => pane) } : [],
  );
  return { arrangement, paneIds: new Map(rows.map(({ id, pane }) => [pane.slot, id])) };
}

export const panesOf = (arrangement: Arrangement): ArrangedPane[] =>
  arrangement.flatMap(({ panes }) => panes);

/** The one that a viewer types into. */
export const frontPaneOf = (arrangement: Arrangement): ArrangedPane | undefined =>
  arrangement.find(({ isActive }) => isActive)?.panes.find(({ isActive }) => isActive);

/** For a window that has all its panes again, in order. */
export function arrangeCommands(
  target: string,
  { name, layout, isZoomed, panes }: ArrangedWindow,
): TmuxCommand[] {
  const active = `${target}.${Math.max(
    0,
    panes.findIndex(({ isActive }) => isActive),
  )}`;
  return [
    ...(name === null ? [] : [["rename-window", "-t", target, "--", name.replaceAll("#", "##")]]),
    ...(panes.length > 1
      ? [
          ["select-layout", "-t", target, layout],
          ["select-pane", "-t", active],
        ]
      : []),
    ...(isZoomed ? [["resize-pane", "-Z", "-t", active]] : []),
  ];
}
