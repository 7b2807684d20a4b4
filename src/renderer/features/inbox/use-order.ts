import { useEffect, useMemo, useRef, useState } from "react";
import { useStore } from "zustand";
import { groupBy, indexBy } from "../../../protocol/collections.ts";
import { useStatuses, useSupervisor } from "../../supervisor/context.ts";
import { heldLines, keyOf, type Line, linesOf, type Placing, placingOf } from "./groups.ts";

/** How long after a key or a touch the next one is expected. */
const HOLD_MS = 2500;

export type Order = ReturnType<typeof useOrder>;

/**
 * The inbox's lines. No line moves while the pointer is over the list, or soon after a key or a touch. The chosen one
 * keeps its place until another is chosen, so that an arrow goes on from where the user was.
 */
export function useOrder(projectId: string) {
  const supervisor = useSupervisor();
  const all = useStatuses((statuses) => statuses.all);
  const [prompts, budgets] = [useStore(supervisor.prompts), useStore(supervisor.budgets)];
  const [chosen, setChosen] = useState<Placing | null>(null);
  const [isPointedAt, setPointedAt] = useState(false);
  const [touches, setTouches] = useState(0);

  const { statuses, placings } = useMemo(() => {
    const queued = Object.values(budgets).flatMap(({ queue }) => queue);
    const waiting = {
      stuck: new Set(prompts.flatMap(({ isStuck, nodeId }) => (isStuck ? nodeId : []))),
      places: new Map(queued.map(({ nodeId, place }) => [nodeId, place])),
    };
    const shown = all.filter((status) => !projectId || status.projectId === projectId);
    return { statuses: indexBy(shown, keyOf), placings: shown.map((status) => placingOf(status, waiting)) };
  }, [all, prompts, budgets, projectId]);
  const fresh = useMemo(
    () => linesOf(placings.map((placing) => (placing.key === chosen?.key ? chosen : placing))),
    [placings, chosen],
  );

  const last = useRef<{ projectId: string; lines: Line[] }>({ projectId, lines: [] });
  const isHeld =
    (isPointedAt || touches > 0) && last.current.projectId === projectId && last.current.lines.length > 0;
  const lines = isHeld ? heldLines(last.current.lines, fresh) : fresh;
  useEffect(() => {
    last.current = { projectId, lines };
  });
  useEffect(() => {
    const timer = touches > 0 ? setTimeout(setTouches, HOLD_MS, 0) : undefined;
    return () => clearTimeout(timer);
  }, [touches]);

  return {
    lines,
    statuses,
    byGroup: useMemo(() => groupBy(placings, ({ group }) => group), [placings]),
    isBehind: lines.length !== fresh.length || lines.some(({ key }, index) => key !== fresh[index]?.key),
    chosenKey: chosen?.key ?? null,
    choose(key: string | null) {
      if (key !== chosen?.key) setChosen(placings.find((placing) => placing.key === key) ?? null);
    },
    setPointedAt,
    touch: () => setTouches((count) => count + 1),
  };
}
