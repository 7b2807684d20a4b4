import { create } from "zustand";
import { persist } from "zustand/middleware";
import { useNavigation } from "../workspace/navigation.ts";

type Sheet =
  | { kind: "settings" | "shortcuts" | "palette" | "self-test" }
  | { kind: "history"; machine?: string; session?: { name: string; title: string } };
type Views = { sidebar: boolean; board: boolean; minimap: boolean; sheet: Sheet | null };

export const useViews = create<Views>()(
  persist((): Views => ({ sidebar: false, board: false, minimap: true, sheet: null }), {
    name: "views",
    partialize: ({ sidebar, minimap }) => ({ sidebar, minimap }),
  }),
);

export const showSheet = (sheet: Sheet | null): void => void useViews.setState({ sheet });

export const toggleView = (view: "sidebar" | "board" | "minimap"): void =>
  void useViews.setState((views) => ({ [view]: !views[view] }));

// Whoever asks for a project or a node wants to see its canvas.
useNavigation.subscribe(({ wantedProjectId }) => {
  if (wantedProjectId !== null && useViews.getState().board) useViews.setState({ board: false });
});
