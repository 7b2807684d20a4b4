import { createStore } from "zustand";

type Selection = {
  /** The node that last had the focus, which commands act on. */
  currentId: string | null;
  /** Those that move together. */
  selected: ReadonlySet<string>;
  /** The current node fills the canvas. */
  maximised: boolean;
  renamingId: string | null;
  /** Counts the times that the current node was offered the keyboard. */
  keyboardOffers: number;
};

const NOTHING: Selection = {
  currentId: null,
  selected: new Set(),
  maximised: false,
  renamingId: null,
  keyboardOffers: 0,
};

export function createSelection() {
  const selection = createStore<Selection>(() => NOTHING);
  return {
    ...selection,
    /** Makes it current. It gets the keyboard if it is in view, and nothing else keeps that. */
    offerKeyboard(currentId: string): void {
      if (isWriting() || document.activeElement?.closest(".floating:not([role=alertdialog])")) return;
      releaseKeyboard();
      selection.setState(({ keyboardOffers }) => ({ currentId, keyboardOffers: keyboardOffers + 1 }));
    },
    reset: () => selection.setState(NOTHING),
    makeCurrent: (currentId: string) => selection.setState({ currentId }),
    selectOnly: (nodeIds: string[]) => selection.setState({ selected: new Set(nodeIds) }),
    setSelected(nodeId: string, wanted: boolean): void {
      const selected = new Set(selection.getState().selected);
      if (wanted) selected.add(nodeId);
      else selected.delete(nodeId);
      selection.setState({ selected });
    },
  };
}

export function releaseKeyboard(): void {
  if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
}

export const nodeAround = (target: EventTarget) =>
  target instanceof Element ? target.closest<HTMLElement>(".react-flow__node, .maximised-node") : null;

export const nodeIdAround = (target: EventTarget): string | undefined => nodeAround(target)?.dataset.id;

/** The rest of a name or a prompt that is being written must not land in a terminal. */
export const isWriting = (): boolean =>
  document.activeElement?.matches("input, .composer textarea, .prompt-field") ?? false;
