import { create } from "zustand";
import { shallow } from "zustand/shallow";
import { SETTINGS } from "../../protocol/settings.ts";
import { useSettings } from "./settings.ts";

type Appearance = { scheme: "light" | "dark"; fontFamily: string | null; fontSize: number };

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

function currentAppearance(): Appearance {
  const values = useSettings.getState().settings?.values;
  const theme = values?.theme ?? "system";
  const system = systemIsDark.matches ? "dark" : "light";
  return {
    scheme: theme === "system" ? system : theme,
    fontFamily: values?.["terminal.fontFamily"] ?? null,
    fontSize: values?.["terminal.fontSize"] ?? SETTINGS["terminal.fontSize"].fallback,
  };
}

/** For what cannot read CSS variables, and has to be drawn again when they change. */
export const useAppearance = create<Appearance>(currentAppearance);

export const token = (name: string): string =>
  getComputedStyle(document.documentElement).getPropertyValue(name).trim();

export function applyAppearance(): void {
  function apply() {
    const appearance = currentAppearance();
    document.documentElement.dataset.scheme = appearance.scheme;
    if (!shallow(appearance, useAppearance.getState())) useAppearance.setState(appearance);
  }
  apply();
  systemIsDark.addEventListener("change", apply);
  useSettings.subscribe(apply);
}
