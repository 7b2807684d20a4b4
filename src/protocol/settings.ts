import { z } from "zod";
import { AgentName } from "./agents.ts";
import { onlyEdits, wordsOfLine } from "./editor-command.ts";
import { parseSize } from "./format.ts";
import { Rebindings } from "./shortcuts.ts";

/** People write `"true"`, `" 8 "` and `"Dark"` too, and a variable is always text. */
const Switch = z.union([z.boolean(), z.string().trim().pipe(z.stringbool())]);
const Numeric = z.union([
  z.number(),
  z
    .string()
    .trim()
    .regex(/^\d*\.?\d+$/)
    .transform(Number),
]);
const oneOf = <const Word extends string>(...words: [Word, ...Word[]]) =>
  z.string().trim().toLowerCase().pipe(z.enum(words));
const Text = z.string().trim().min(1).max(500);
const CommandLine = z.string().trim().min(1).max(4000);

const Pattern = z
  .string()
  .min(1)
  .max(500)
  .refine((text) => {
    try {
      return Boolean(new RegExp(text));
    } catch {
      return false;
    }
  });

const CustomAgent = z
  .strictObject({
    name: AgentName,
    label: Text.optional(),
    command: Text.regex(/^\S+$/).optional(),
    resume: z
      .array(Text)
      .max(20)
      .refine((words) => words.some((word) => word.includes("{id}")))
      .optional(),
    conversation: Pattern.optional(),
    ready: Pattern.optional(),
    options: z
      .array(Text.regex(/^-\S+$/))
      .max(200)
      .optional(),
  })
  .refine(({ resume, conversation, ready }) => !resume === !ready && (resume || !conversation));

const toggle = (fallback: boolean) => ({ schema: Switch, wants: "true or false", fallback });
const count = (least: number, most: number) => ({
  schema: Numeric.pipe(z.int().min(least).max(most)),
  wants: `a whole number from ${least} to ${most}`,
});
const percent = { schema: Numeric.pipe(z.number().min(1).max(100)), wants: "a number from 1 to 100" };
const hours = { schema: Numeric.pipe(z.number().positive()), wants: "a number of hours above 0" };
/** Null means automatic, or off. */
const optional = <Schema extends z.ZodType>({ schema, wants }: { schema: Schema; wants: string }) => ({
  schema: schema.nullable(),
  wants,
  fallback: null,
});

export const FONT_SIZES = { least: 6, usual: 13, most: 48 };

type Setting = { schema: z.ZodType; wants: string; fallback: unknown; variable?: string };

/** Every setting, under its path in settings.json. A value that is not what it `wants` falls back. */
export const SETTINGS = {
  watch: toggle(true),
  theme: {
    schema: oneOf("system", "light", "dark"),
    wants: '"system", "light" or "dark"',
    fallback: "system",
  },
  shortcuts: {
    schema: Rebindings,
    wants:
      'an object such as { "new-terminal": "Ctrl+Alt+T", "find": null }, with the names of the shortcuts sheet, and no keys twice. Each needs Ctrl, Alt or Cmd, unless it is a function key',
    fallback: {},
  },
  editor: optional({
    schema: z
      .union([CommandLine.transform(wordsOfLine), z.array(z.string().max(4000)).max(100)])
      .refine(onlyEdits),
    wants:
      "an editor's command, with {path}, {line}, {column} and {host} among its arguments. The path may not go to the system's opener, or into a line that a program reads as code",
  }),
  "terminal.fontFamily": optional({ schema: Text, wants: "a font's name" }),
  "terminal.fontSize": { ...count(FONT_SIZES.least, FONT_SIZES.most), fallback: FONT_SIZES.usual },
  "terminal.shell": optional({ schema: Text.startsWith("/"), wants: "a shell's full path" }),
  "terminal.scrollback": { ...count(100, 1_000_000), fallback: 50_000 },
  agents: {
    schema: z.array(CustomAgent).max(100),
    wants:
      'a list of { "name", "label", "command" }. One that can be resumed also has "resume", a list of words with {id}, and the regular expressions "conversation" and "ready"',
    fallback: [],
  },
  "budget.memory": {
    schema: z.union([oneOf("auto", "off"), Text.refine((text) => parseSize(text) !== null)]),
    wants: '"auto", "off" or a size such as "6G"',
    fallback: "auto",
  },
  "budget.working": optional(count(1, 1e6)),
  "worktree.setup": {
    schema: z
      .array(z.strictObject({ folder: Text.regex(/^[/~]/), command: CommandLine, host: Text.optional() }))
      .max(1000),
    wants:
      'a list of { "folder", "command" }, each folder starting with / or ~. One on an SSH machine also has "host"',
    fallback: [],
  },
  "notify.command": optional({
    schema: z.union([CommandLine, z.array(z.string().max(4000)).min(1).max(100)]),
    wants: "a line for sh, or a list of words",
  }),
  "reaper.enabled": toggle(true),
  "reaper.scope": { schema: oneOf("ours", "all"), wants: '"ours" or "all"', fallback: "ours" },
  "reaper.machines": {
    schema: z.array(Text).max(1000),
    wants: "a list of SSH machines, each as its alias or as user@host",
    fallback: [],
  },
  "reaper.graceHours": { ...optional(hours), variable: "NODETERM_SESSION_GRACE_HOURS" },
  "reaper.idleTimeoutHours": optional(hours),
  "reaper.minAvailableMb": { ...optional(count(1, 1e9)), variable: "NODETERM_SESSION_MIN_AVAILABLE_MB" },
  "reaper.maxDetached": { ...optional(count(1, 1e6)), variable: "NODETERM_SESSION_MAX_DETACHED" },
  "reaper.batch": { ...count(1, 1e6), fallback: 8, variable: "NODETERM_SESSION_REAP_BATCH" },
  "reaper.swapFreePercent": { ...percent, fallback: 20, variable: "NODETERM_SESSION_SWAP_FREE_PCT" },
  "reaper.psiFullAvg60": { ...percent, fallback: 10, variable: "NODETERM_SESSION_PSI_FULL_AVG60" },
  "kill.graceSeconds": { ...count(1, 600), fallback: 5 },
  "kill.writingGraceSeconds": { ...count(1, 3600), fallback: 30 },
  "runaway.pause": toggle(false),
  "delegation.reach": { schema: oneOf("own", "all"), wants: '"own" or "all"', fallback: "own" },
  "delegation.answer": toggle(false),
} satisfies Record<string, Setting>;

/** It can only turn the reaper off. */
export const REAPER_OFF = { variable: "NODETERM_SESSION_REAP_DISABLED", schema: Switch };

export type SettingName = keyof typeof SETTINGS;
export type Settings = { [Name in SettingName]: z.output<(typeof SETTINGS)[Name]["schema"]> };

export const settingEntries = Object.entries(SETTINGS) as [SettingName, Setting][];
export const SettingName = z.enum(Object.keys(SETTINGS) as SettingName[]);

export const SettingsState = z.object({
  path: z.string(),
  values: z.object(
    Object.fromEntries(settingEntries.map(([name, { schema }]) => [name, schema])),
  ) as unknown as z.ZodType<Settings>,
  /** Why the file cannot be used at all. The reaper is paused meanwhile. */
  broken: z.string().nullable(),
  warnings: z.array(z.string()),
  /** Settings that a variable overrides, with its name. */
  overridden: z.partialRecord(SettingName, z.string()),
});
export type SettingsState = z.infer<typeof SettingsState>;
