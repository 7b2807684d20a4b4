import { createStore } from "zustand";
import { createJSONStorage, persist } from "zustand/middleware";
import type { Supervisor } from "../supervisor/supervisor.ts";
import { inDesktopShell } from "../ui/platform.ts";
import { createAppearance } from "./appearance.ts";
import { createCommands } from "./commands.ts";
import { createShortcuts } from "./shortcuts.ts";
import { windowStorage } from "./storage.ts";
import { dropStrayClicks } from "./stray-clicks.ts";
import { createToasts } from "./toasts.ts";

type Views = { sidebar: boolean; inbox: boolean; minimap: boolean };

/** The destination of the relay whose tab was chosen last, or null for one of the window's own supervisor. */
const createChosenRelay = () =>
  createStore<{ destination: string | null }>()(
    persist(() => ({ destination: null as string | null }), {
      name: "relay",
      storage: createJSONStorage(() => windowStorage),
    }),
  );

function createViews() {
  const views = createStore<Views>()(
    persist((): Views => ({ sidebar: false, inbox: false, minimap: true }), {
      name: "views",
      storage: createJSONStorage(() => windowStorage),
      partialize: ({ sidebar, minimap }) => ({ sidebar, minimap }),
    }),
  );
  return { ...views, toggle: (view: keyof Views) => void views.setState((now) => ({ [view]: !now[view] })) };
}

export type AppWindow = ReturnType<typeof createWindow>;

/** What a window has once, however many supervisors it shows. It looks as `settings` say. */
export function createWindow(settings: Supervisor["settings"]) {
  const lifetime = new AbortController();
  const { signal } = lifetime;

  let lastWheelOutsideTerminals: WheelEvent | null = null;
  function noteWheel(event: WheelEvent) {
    if (event.target instanceof Element && !event.target.closest(".terminal-host"))
      lastWheelOutsideTerminals = event;
  }
  window.addEventListener("wheel", noteWheel, { capture: true, passive: true, signal });
  dropStrayClicks(signal);
  const shortcuts = createShortcuts(settings, signal);

  return {
    views: createViews(),
    chosenRelay: createChosenRelay(),
    /** The inbox is drawn anew when the window becomes as narrow as a phone, and goes on from here. */
    inboxPlace: createStore(() => ({ projectKey: "", chosenKey: null as string | null })),
    shortcuts,
    commands: createCommands(shortcuts, signal),
    toasts: createToasts(signal),
    appearance: createAppearance(settings, signal),
    /** A finger cannot hold Ctrl while it types, so the phone's Ctrl stays down for the next key. */
    heldCtrl: createStore(() => false),
    lastCanvasWheel: () => lastWheelOutsideTerminals,
    close: () => lifetime.abort(),
  };
}

export function showThisWindow(): void {
  window.focus();
  if (inDesktopShell) window.open("/show-window");
}
