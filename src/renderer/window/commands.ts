import { createStore } from "zustand";
import { COMMAND_EVENT, COMMAND_NAMES, COMMANDS, type CommandName } from "../../protocol/commands.ts";
import { onMac } from "../ui/platform.ts";
import { inMacSigns, matches } from "./accelerators.ts";

export type Handler = () => unknown;

const acceleratorOf = (name: CommandName) => COMMANDS[name][onMac ? "mac" : "elsewhere"];

/** As this platform writes it. */
export function shortcutOf(name: CommandName): string | undefined {
  const accelerator = acceleratorOf(name);
  return accelerator && onMac ? inMacSigns(accelerator) : accelerator;
}

/** What can be done just now. A command belongs to the component that offers it, and goes with it. */
export function createCommands(signal: AbortSignal) {
  const offered = createStore<Partial<Record<CommandName, Handler>>>(() => ({}));
  const run = (name: CommandName): void => void offered.getState()[name]?.();

  function runUnlessInDialog(name: CommandName | undefined): void {
    if (name && !document.querySelector(".dialog")) run(name);
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.isComposing || !(event.ctrlKey || event.metaKey)) return;
    const name = COMMAND_NAMES.find((each) => {
      const accelerator = acceleratorOf(each);
      return accelerator && matches(event, accelerator);
    });
    if (!name) return;
    event.preventDefault();
    event.stopPropagation();
    // A key held a moment too long must not close one terminal after another.
    if (!event.repeat) runUnlessInDialog(name);
  }

  const onMenu = (event: Event) =>
    runUnlessInDialog(COMMAND_NAMES.find((each) => event instanceof CustomEvent && event.detail === each));

  // Captured, so that a terminal never sees them.
  window.addEventListener("keydown", onKeyDown, { capture: true, signal });
  window.addEventListener(COMMAND_EVENT, onMenu, { signal });
  return { ...offered, run };
}
