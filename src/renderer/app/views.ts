import { create } from "zustand";
import { persist } from "zustand/middleware";
import { useNavigation } from "../workspace/navigation.ts";

export const useViews = create<{ sidebar: boolean; board: boolean }>()(
  persist(() => ({ sidebar: false as boolean, board: false as boolean }), {
    name: "views",
    partialize: ({ sidebar }) => ({ sidebar }),
  }),
);

// Whoever asks for a project or a node wants to see its canvas.
useNavigation.subscribe(({ wantedProjectId }) => {
  if (wantedProjectId !== null && useViews.getState().board) useViews.setState({ board: false });
});
