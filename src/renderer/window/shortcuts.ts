import { dequal } from "dequal";
import { createStore } from "zustand";
import { bindingsOf, SHORTCUT_NAMES, type ShortcutName } from "../../protocol/shortcuts.ts";
import type { Supervisor } from "../supervisor/supervisor.ts";
import { inDesktopShell, onMac } from "../ui/platform.ts";
import { follow } from "../ui/stores.ts";
import { keysOf } from "./accelerators.ts";

export type Shortcuts = ReturnType<typeof createShortcuts>;

/** Which keys each thing has just now. */
export function createShortcuts(settings: Supervisor["settings"], signal: AbortSignal) {
  const bindings = createStore(() => bindingsOf({}, onMac));

  follow(settings, signal, (state) => {
    const next = state && bindingsOf(state.values.shortcuts, onMac);
    if (!next || dequal(next, bindings.getState())) return;
    bindings.setState(next, true);
    // The native menu shows them, and on a Mac also answers to them.
    if (inDesktopShell)
      window.open(`/shortcuts?${new URLSearchParams({ chosen: JSON.stringify(state.values.shortcuts) })}`);
  });

  function nameOf(event: KeyboardEvent): ShortcutName | undefined {
    // AltGr types characters, and some systems report it as Ctrl and Alt.
    if (event.isComposing || event.getModifierState("AltGraph")) return undefined;
    const [now, keys] = [bindings.getState(), keysOf(event)];
    return SHORTCUT_NAMES.find((name) => now[name] === keys);
  }
  return { ...bindings, nameOf };
}
