import { type DragEvent, useState } from "react";
import { useMayChange } from "../../supervisor/context.ts";
import { keyOfScope, useCommand, useScope } from "../../window/context.tsx";
import { tabsOf } from "../../window/scopes.ts";

/** Lets a tab be moved among those of its own supervisor, by commands and by dragging. Returns its element's props. */
export function useTabOrder(projectId: string, isActive: boolean, isDraggable: boolean) {
  const scope = useScope();
  const mayChange = useMayChange();
  const [isTarget, setTarget] = useState(false);
  // Until the drop, a page sees only a drag's types, and those in lower case.
  const type = `application/x-moorage-tab.${keyOfScope(scope)}`.toLowerCase();
  const move = (moved: string, placeOf: string) =>
    scope.callOrReport("Could not move the tab", "project.update", { projectId: moved, placeOf });

  function step(by: 1 | -1) {
    const tabs = tabsOf(scope);
    const neighbour = tabs[tabs.findIndex((tab) => tab?.id === projectId) + by];
    return neighbour && move(projectId, neighbour.id);
  }
  useCommand("move-project-left", isActive && (() => step(-1)));
  useCommand("move-project-right", isActive && (() => step(1)));

  function onDragOver(event: DragEvent) {
    if (!event.dataTransfer.types.includes(type)) return;
    event.preventDefault();
    event.stopPropagation();
    setTarget(true);
  }
  function onDrop({ dataTransfer }: DragEvent) {
    const moved = dataTransfer.getData(type);
    setTarget(false);
    if (moved && moved !== projectId) void move(moved, projectId);
  }
  return {
    draggable: mayChange && isDraggable,
    "data-drop-target": isTarget,
    onDragStart: ({ dataTransfer }: DragEvent) => dataTransfer.setData(type, projectId),
    onDragOver,
    onDragLeave: () => setTarget(false),
    onDrop,
  };
}
