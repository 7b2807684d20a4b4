import { create } from "zustand";
import { persist } from "zustand/middleware";
import { useNavigation } from "../workspace/navigation.ts";

type Sheet = { kind: "settings" } | { kind: "history"; session?: { name: string; title: string } };
type Views = { sidebar: boolean; board: boolean; sheet: Sheet | null };

export const useViews = create<Views>()(
  persist((): Views => ({ sidebar: false, board: false, sheet: null }), {
    name: "views",
    partialize: ({ sidebar }) => ({ sidebar }),
  }),
);

export const showSheet = (sheet: Sheet | null): void => void useViews.setState({ sheet });

// Whoever asks for a project or a node wants to see its canvas.
useNavigation.subscribe(({ wantedProjectId }) => {
  if (wantedProjectId !== null && useViews.getState().board) useViews.setState({ board: false });
});
