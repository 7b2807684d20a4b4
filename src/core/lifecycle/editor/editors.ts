import { accessSync, constants, statSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import { programName } from "../../../protocol/editor-command.ts";
import type { Place } from "./arguments.ts";

type Variables = Record<string, string>;

type Known = {
  label: string;
  commands: string[];
  /** Its command line within its macOS bundle, which is on no `PATH` until the user puts it there. */
  bundled: string;
  words(place: Place): string[];
};

/** Of a path on another machine it guesses the kind, unless `--goto` or a last slash tells it. */
const likeVsCode = ({ kind }: Place) => [
  ...["--remote", "ssh-remote+{host}"],
  ...(kind === "file" ? ["--goto", "{path}:{line}:{column}"] : ["{path}/"]),
];

/** In the order in which they are looked for. */
const KNOWN: Known[] = [
  {
    label: "VS Code",
    commands: ["code", "code-insiders", "codium"],
    bundled: "Visual Studio Code.app/Contents/Resources/app/bin/code",
    words: likeVsCode,
  },
  {
    label: "Cursor",
    commands: ["cursor"],
    bundled: "Cursor.app/Contents/Resources/app/bin/cursor",
    words: likeVsCode,
  },
  {
    label: "Zed",
    commands: ["zed", "zeditor"],
    bundled: "Zed.app/Contents/MacOS/cli",
    words: () => ["ssh://{host}{path}:{line}:{column}"],
  },
];

const NEEDS_TERMINAL = /^(n?vim?|nano|pico|hx|micro|kak)$/;

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

function locate(commands: string[], bundled: string | null, { PATH = "", HOME = "" }: Variables) {
  // A service has a short PATH. In sbin, `zed` is the daemon of ZFS.
  const folders = [
    ...PATH.split(delimiter),
    join(HOME, ".local/bin"),
    "/usr/local/bin",
    "/opt/homebrew/bin",
  ].filter((folder) => isAbsolute(folder) && !/\/sbin\/?$/.test(folder));
  return [
    ...commands.flatMap((command) => folders.map((folder) => join(folder, command))),
    ...(bundled ? ["/", HOME].map((root) => join(root, "Applications", bundled)) : []),
  ].find(isProgram);
}

/** `words` follow the program, and still hold their placeholders. */
type Editor = { label: string; program: string; words: string[] };

function named([given = "", ...words]: string[], place: Place, variables: Variables): Editor {
  const name = programName(given);
  const known = KNOWN.find(({ commands, bundled }) => commands.includes(name) || given.endsWith(bundled));
  const program = given.includes("/")
    ? [given.replace(/^~(?=\/)/, () => variables.HOME ?? "")].find(
        (path) => isAbsolute(path) && isProgram(path),
      )
    : locate([name], known?.commands[0] === name ? known.bundled : null, variables);
  if (!program) throw new Error(`The setting "editor" names ${given}, which was not found.`);
  if (NEEDS_TERMINAL.test(name))
    throw new Error(
      `${name} needs a terminal. Put one before it in the setting "editor", as in "kitty ${name}".`,
    );
  const names = (placeholder: string) => words.some((word) => word.includes(placeholder));
  const label = known?.label ?? name;
  if (known && (!names("{path}") || (place.host !== null && !names("{host}")))) {
    const flags = words.filter((word) => !/^(-g|--goto)$|\{(path|line|column)\}/.test(word));
    return { label, program, words: [...flags, ...known.words(place)] };
  }
  return { label, program, words: names("{path}") ? words : [...words, "{path}"] };
}

/** The one that the setting names, or else the first that is installed. */
export function chooseEditor(setting: string[] | null, place: Place, variables: Variables): Editor {
  if (setting) return named(setting, place, variables);
  for (const { label, commands, bundled, words } of KNOWN) {
    const program = locate(commands, bundled, variables);
    if (program) return { label, program, words: words(place) };
  }
  throw new Error(
    "No editor was found. Install VS Code, Cursor or Zed, or name another under Editor in Settings.",
  );
}
