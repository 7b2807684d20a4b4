import { createStore } from "zustand";
import { shallow } from "zustand/shallow";
import { SETTINGS } from "../../protocol/settings.ts";
import type { Supervisor } from "../supervisor/supervisor.ts";
import { follow } from "../ui/stores.ts";

export type Appearance = { scheme: "light" | "dark"; fontFamily: string | null; fontSize: number };

/** Sets the page's scheme. The store is for what cannot read CSS variables, and has to be drawn again. */
export function createAppearance(settings: Supervisor["settings"], signal: AbortSignal) {
  const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

  function apply(): Appearance {
    const values = settings.getState()?.values;
    const theme = values?.theme ?? "system";
    const system = systemIsDark.matches ? "dark" : "light";
    const scheme = theme === "system" ? system : theme;
    document.documentElement.dataset.scheme = scheme;
    return {
      scheme,
      fontFamily: values?.["terminal.fontFamily"] ?? null,
      fontSize: values?.["terminal.fontSize"] ?? SETTINGS["terminal.fontSize"].fallback,
    };
  }

  const appearance = createStore(apply);
  function update() {
    const next = apply();
    if (!shallow(next, appearance.getState())) appearance.setState(next);
  }
  systemIsDark.addEventListener("change", update, { signal });
  follow(settings, signal, update);
  return appearance;
}

export const token = (name: string): string =>
  getComputedStyle(document.documentElement).getPropertyValue(name).trim();
