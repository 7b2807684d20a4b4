import { z } from "zod";

/** People write `"true"` and `"True"` too. */
const Switch = z.union([z.boolean(), z.string().trim().pipe(z.stringbool())]);

type Setting = { schema: z.ZodType; wants: string; fallback: unknown; variable?: string };

/** Every setting, under its path in settings.json. A value that is not what it `wants` falls back. */
export const SETTINGS = {
  watch: { schema: Switch, wants: "true or false", fallback: true },
} satisfies Record<string, Setting>;

export type SettingName = keyof typeof SETTINGS;
export type Settings = { [Name in SettingName]: z.output<(typeof SETTINGS)[Name]["schema"]> };

export const settingEntries = Object.entries(SETTINGS) as [SettingName, Setting][];
