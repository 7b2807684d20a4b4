import { executableOf, isShell, programOf, wordsOf } from "../../accounting/programs.ts";
import { isTmuxServer } from "../../accounting/shared-services.ts";
import type { ProcessRow } from "../../machine/snapshot.ts";
import type { OutsideTree } from "./trees.ts";

/** Each pattern is tried on a program's name, and on the paths of that program and its script. */
const EDITORS: Record<string, RegExp> = {
  "VS Code": /^code(-insiders|-oss|-server)?$|\/Visual Studio Code|\/\.vscode-server|\/code-server\//,
  VSCodium: /^(vs)?codium$|\/VSCodium\.app\//,
  Cursor: /^cursor$|\/Cursor\.app\/|\/\.cursor-server\//,
  Windsurf: /^windsurf$|\/Windsurf\.app\/|\/\.windsurf-server\//,
  Zed: /^zed(-editor)?$|\/Zed\.app\//,
  "a JetBrains editor": /^(idea|pycharm|webstorm|goland|clion|rustrover|phpstorm|rider)$|\/JetBrains\//,
  Neovim: /^nvim$/,
  Vim: /^g?vim$/,
  Emacs: /^emacs/i,
};

const TERMINALS: Record<string, RegExp> = {
  iTerm2: /^iTerm/,
  "GNOME Terminal": /^gnome-terminal/,
  Ptyxis: /^ptyxis/,
  Konsole: /^konsole$/,
  WezTerm: /^wezterm/,
  Ghostty: /^ghostty$/,
  Alacritty: /^alacritty$/,
  Warp: /^warp/,
  "GNU Screen": /^screen$/i,
  Zellij: /^zellij$/,
  kitty: /^kitty$/,
  foot: /^foot$/,
  xterm: /^xterm$/,
  Terminal: /\/Terminal\.app\//,
  script: /^script$/,
  Mosh: /^mosh-server$/,
  "an SSH login": /^(sshd|dropbear)/,
};

function nameAmong(names: Record<string, RegExp>, row: ProcessRow): string | undefined {
  const texts = [
    executableOf(row),
    ...wordsOf(row)
      .slice(0, 2)
      .filter((word) => word.includes("/")),
  ];
  return Object.entries(names).find(([, pattern]) => texts.some((text) => pattern.test(text)))?.[0];
}

export type Host = {
  name: string;
  /** It was typed into a shell, which has its terminal again when it ends. */
  hasShell: boolean;
  /** An editor or some other program has started it by itself, and may be using it. */
  isDriver: boolean;
};

/** The program that holds its terminal or, if it has none, the one that started it. */
export function hostOf({ kind, agent, row, ancestors }: OutsideTree): Host {
  if (kind === "job") return { name: `the daemon of ${agent.label}`, hasShell: false, isDriver: false };
  const isOnItsTerminal = (each: ProcessRow) =>
    row.frontGroupId !== null && each.frontGroupId === row.frontGroupId;
  const host = ancestors.find((each) => !isOnItsTerminal(each) && !isShell(each));
  const hasShell = ancestors.some(
    (each) => isOnItsTerminal(each) && isShell(each) && each.groupId !== row.groupId,
  );
  if (kind === "daemon" || !host || host.pid === 1 || host.name === "systemd")
    return { name: row.frontGroupId === null ? "the background" : "a terminal", hasShell, isDriver: false };
  const editor = nameAmong(EDITORS, host);
  const other = isTmuxServer(host) ? "tmux" : nameAmong(TERMINALS, host);
  return {
    name: editor ?? other ?? /\/([^/]+)\.app\//.exec(host.argv[0] ?? "")?.[1] ?? programOf(host),
    hasShell,
    isDriver: !other && !hasShell,
  };
}
