import { create } from "zustand";

type Selection = {
  /** The node that last had the focus, which commands act on. */
  currentId: string | null;
  /** Those that move together. */
  selected: ReadonlySet<string>;
  /** The current node fills the canvas. */
  maximised: boolean;
  renamingId: string | null;
};

const NOTHING: Selection = { currentId: null, selected: new Set(), maximised: false, renamingId: null };

export const useSelection = create<Selection>(() => NOTHING);

export const resetSelection = (): void => useSelection.setState(NOTHING);

export const selectOnly = (nodeIds: string[]): void => useSelection.setState({ selected: new Set(nodeIds) });

export function setSelected(nodeId: string, wanted: boolean): void {
  const selected = new Set(useSelection.getState().selected);
  if (wanted) selected.add(nodeId);
  else selected.delete(nodeId);
  useSelection.setState({ selected });
}

export const makeCurrent = (currentId: string): void => useSelection.setState({ currentId });
