import { create } from "zustand";
import { focusTerminal } from "../workspace/navigation.ts";

/** The one terminal that has the find field. `asked` counts requests, each of which focuses the field. */
type Finding = { nodeId: string | null; text: string; asked: number };

export const useFinding = create<Finding>(() => ({ nodeId: null, text: "", asked: 0 }));

export function openFind(nodeId: string, text = useFinding.getState().text): void {
  focusTerminal(null);
  useFinding.setState(({ asked }) => ({ nodeId, text, asked: asked + 1 }));
}

export function closeFind(nodeId: string): void {
  if (useFinding.getState().nodeId === nodeId) useFinding.setState({ nodeId: null });
}
