import { useStore } from "zustand";
import { useShallow } from "zustand/react/shallow";
import type { Queued } from "../../protocol/budget.ts";
import type { CanvasNode } from "../../protocol/workspace.ts";
import { useScope } from "../window/context.tsx";

/** Where a node stands in its machine's queue, if it is in that. */
export const useQueued = (node: CanvasNode | undefined): Queued | undefined =>
  useStore(
    useScope().supervisor.budgets,
    useShallow(
      (budgets) => node && budgets[node.session.machine]?.queue.find(({ nodeId }) => nodeId === node.id),
    ),
  );
