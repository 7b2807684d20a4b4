import { COMMAND_EVENT, COMMAND_NAMES, COMMANDS, type CommandName } from "../../protocol/commands.ts";
import { onMac } from "../terminal/platform.ts";
import { inMacSigns, matches } from "./accelerators.ts";
import { runCommand } from "./registry.ts";

const acceleratorOf = (name: CommandName) => COMMANDS[name][onMac ? "mac" : "elsewhere"];

/** As this platform writes it. */
export function shortcutOf(name: CommandName): string | undefined {
  const accelerator = acceleratorOf(name);
  return accelerator && onMac ? inMacSigns(accelerator) : accelerator;
}

function runUnlessInDialog(name: CommandName): void {
  if (!document.querySelector(".dialog")) runCommand(name);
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

export function listenForCommands(): void {
  // Captured, so that a terminal never sees them.
  window.addEventListener("keydown", onKeyDown, { capture: true });
  window.addEventListener(COMMAND_EVENT, (event) => {
    const name = COMMAND_NAMES.find((each) => event instanceof CustomEvent && event.detail === each);
    if (name) runUnlessInDialog(name);
  });
}
