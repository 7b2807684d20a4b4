import { useEffect, useState } from "react";
import { createStore, useStore } from "zustand";
import { createJSONStorage, persist } from "zustand/middleware";
import { useNavigation, useScope } from "../../window/context.tsx";

export type Page = "inbox" | "terminal" | "memory";
type Place = { page: Page; nodeId: string | null };

/** A phone reloads a tab that was out of sight for a while, and it should come back where it was. */
const createPlace = () =>
  createStore<Place>()(
    persist((): Place => ({ page: "inbox", nodeId: null }), {
      name: "phone-page",
      storage: createJSONStorage(() => sessionStorage),
    }),
  );

/** Travelling to a node opens its terminal. */
export function usePage() {
  const { navigation } = useScope();
  const [place] = useState(createPlace);
  const destinationNodeId = useNavigation((navigation) => navigation.destinationNodeId);

  useEffect(() => {
    if (destinationNodeId === null) return;
    place.setState({ page: "terminal", nodeId: destinationNodeId });
    navigation.setState({ destinationNodeId: null });
  }, [destinationNodeId, place, navigation]);

  return { ...useStore(place), showPage: (page: Page) => void place.setState({ page }) };
}
