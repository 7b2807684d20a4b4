import { createStore } from "zustand";
import { persist } from "zustand/middleware";
import type { Supervisor } from "../supervisor/supervisor.ts";

/** By node. One that has never been in front has none, and lies below the others. */
type Levels = Record<string, number>;

/** Which nodes lie over which: the one that was current last is on top. It outlasts a reload and a restart. */
export function createStacking({ relay, workspace }: Supervisor) {
  const stacking = createStore<{ levels: Levels }>()(
    persist(() => ({ levels: {} }), { name: `stacking ${relay?.destination ?? ""}` }),
  );
  function raise(nodeId: string): void {
    const { levels } = stacking.getState();
    const top = Math.max(0, ...Object.values(levels));
    if (levels[nodeId] === top) return;
    const kept = workspace.getState().nodes.flatMap(({ id }) => (levels[id] ? [[id, levels[id]]] : []));
    stacking.setState({ levels: { ...Object.fromEntries(kept), [nodeId]: top + 1 } });
  }
  function topmostOf(nodeIds: string[]): string | undefined {
    const { levels } = stacking.getState();
    return nodeIds
      .filter((id) => levels[id])
      .sort((one, other) => (levels[other] ?? 0) - (levels[one] ?? 0))[0];
  }
  return { ...stacking, raise, topmostOf };
}
