import { useEffect, useMemo, useRef, useState } from "react";
import { groupBy, indexBy } from "../../../protocol/collections.ts";
import { useInEachScope, useScope } from "../../window/context.tsx";
import type { ListedProject } from "../../window/joined-projects.ts";
import { type Listed, listedIn, useJoinedSessions } from "../../window/joined-sessions.ts";
import type { Scope } from "../../window/scope.ts";
import { heldLines, type Line, linesOf, type Placing, placingOf, type Waiting } from "./groups.ts";

/** How long after a key or a touch the next one is expected. */
const HOLD_MS = 2500;

export type Order = ReturnType<typeof useOrder>;

function waitingIn({ supervisor: { budgets, prompts } }: Scope): Waiting {
  const queued = Object.values(budgets.getState()).flatMap(({ queue }) => queue);
  return {
    stuck: new Set(prompts.getState().flatMap(({ isStuck, nodeId }) => (isStuck ? nodeId : []))),
    places: new Map(queued.map(({ nodeId, place }) => [nodeId, place])),
  };
}

/** All that its own supervisor lists, also those that another would show among all projects. */
const sessionsOf = ({ scope, project }: ListedProject): Listed[] =>
  scope.supervisor.statuses
    .getState()
    .all.flatMap((status) => (status.projectId === project.id ? listedIn(scope, status) : []));

/**
 * The inbox's lines. No line moves while the pointer is over the list, or soon after a key or a touch. The chosen one
 * keeps its place until another is chosen, so that an arrow goes on from where the user was.
 */
export function useOrder(only: ListedProject | undefined) {
  const filter = only?.key;
  const all = useJoinedSessions();
  const prompts = useInEachScope(({ supervisor }) => supervisor.prompts);
  const budgets = useInEachScope(({ supervisor }) => supervisor.budgets);
  const { inboxPlace } = useScope();
  const [isPointedAt, setPointedAt] = useState(false);
  const [touches, setTouches] = useState(0);

  const { sessions, placings } = useMemo(() => {
    const shown = only ? sessionsOf(only) : all;
    return {
      sessions: indexBy(shown, ({ key }) => key),
      placings: [...groupBy(shown, ({ scope }) => scope)].flatMap(([scope, own]) => {
        const waiting = waitingIn(scope);
        return own.map((listed) => placingOf(listed, waiting));
      }),
    };
  }, [all, prompts, budgets, filter]);
  const placingAt = (wanted: string | null) => placings.find(({ key }) => key === wanted) ?? null;
  const [chosen, setChosen] = useState<Placing | null>(() => placingAt(inboxPlace.getState().chosenKey));
  const fresh = useMemo(
    () => linesOf(placings.map((placing) => (placing.key === chosen?.key ? chosen : placing))),
    [placings, chosen],
  );

  const last = useRef<{ filter: string | undefined; lines: Line[] }>({ filter, lines: [] });
  const isHeld =
    (isPointedAt || touches > 0) && last.current.filter === filter && last.current.lines.length > 0;
  const lines = isHeld ? heldLines(last.current.lines, fresh) : fresh;
  useEffect(() => {
    last.current = { filter, lines };
  });
  useEffect(() => {
    const timer = touches > 0 ? setTimeout(setTouches, HOLD_MS, 0) : undefined;
    return () => clearTimeout(timer);
  }, [touches]);

  return {
    lines,
    sessions,
    byGroup: useMemo(() => groupBy(placings, ({ group }) => group), [placings]),
    isBehind: lines.length !== fresh.length || lines.some(({ key }, index) => key !== fresh[index]?.key),
    chosenKey: chosen?.key ?? null,
    choose(key: string | null) {
      inboxPlace.setState({ chosenKey: key });
      if (key !== chosen?.key) setChosen(placingAt(key));
    },
    setPointedAt,
    touch: () => setTouches((count) => count + 1),
  };
}
