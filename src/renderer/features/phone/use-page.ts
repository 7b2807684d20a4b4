import { useEffect, useState } from "react";
import { createStore, useStore } from "zustand";
import { createJSONStorage, persist } from "zustand/middleware";
import { keyOfScope, useNavigation, useScope } from "../../window/context.tsx";

export type Page = "inbox" | "terminal" | "memory";
type Place = { page: Page; nodeId: string | null; scopeKey: string };

/** A phone reloads a tab that was out of sight for a while, and it should come back where it was. */
const createPlace = () =>
  createStore<Place>()(
    persist((): Place => ({ page: "inbox", nodeId: null, scopeKey: "" }), {
      name: "phone-page",
      storage: createJSONStorage(() => sessionStorage),
    }),
  );

/** Travelling to a node opens its terminal. */
export function usePage() {
  const scope = useScope();
  const [{ navigation }, scopeKey] = [scope, keyOfScope(scope)];
  const [place] = useState(createPlace);
  const destinationNodeId = useNavigation((navigation) => navigation.destinationNodeId);

  useEffect(() => {
    if (destinationNodeId === null) return;
    place.setState({ page: "terminal", nodeId: destinationNodeId, scopeKey });
    navigation.setState({ destinationNodeId: null });
  }, [destinationNodeId, place, navigation, scopeKey]);

  const { page, ...shown } = useStore(place);
  return {
    page,
    nodeId: shown.scopeKey === scopeKey ? shown.nodeId : null,
    showPage: (page: Page) => void place.setState({ page }),
  };
}
