import { createStore } from "zustand";
import { COMMAND_EVENT, COMMAND_NAMES, type CommandName, isCommand } from "../../protocol/commands.ts";
import type { Shortcuts } from "./shortcuts.ts";

export type Handler = () => unknown;

/** What can be done just now. A command belongs to the component that offers it, and goes with it. */
export function createCommands(shortcuts: Shortcuts, signal: AbortSignal) {
  const offered = createStore<Partial<Record<CommandName, Handler>>>(() => ({}));
  const run = (name: CommandName): void => void offered.getState()[name]?.();

  function runUnlessInDialog(name: CommandName | undefined): void {
    if (name && !document.querySelector(".dialog")) run(name);
  }

  function onKeyDown(event: KeyboardEvent): void {
    const name = shortcuts.nameOf(event);
    if (!name || !isCommand(name)) return;
    event.preventDefault();
    event.stopPropagation();
    // A key held a moment too long must not end one terminal after another.
    if (!event.repeat) runUnlessInDialog(name);
  }

  const onMenu = (event: Event) =>
    runUnlessInDialog(COMMAND_NAMES.find((each) => event instanceof CustomEvent && event.detail === each));

  // Captured, so that a terminal never sees them.
  window.addEventListener("keydown", onKeyDown, { capture: true, signal });
  window.addEventListener(COMMAND_EVENT, onMenu, { signal });
  return { ...offered, run };
}
