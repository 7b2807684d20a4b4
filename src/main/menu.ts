import { BrowserWindow, Menu, type MenuItemConstructorOptions } from "electron";
import { COMMAND_EVENT, COMMAND_NAMES, COMMANDS, type CommandName } from "../protocol/commands.ts";
import { type Bindings, bindingsOf, type Rebindings } from "../protocol/shortcuts.ts";
import { openWindow } from "./window.ts";

const onMac = process.platform === "darwin";
const SEPARATOR = { type: "separator" } as const;
const STARTS_A_GROUP: CommandName[] = [
  "rename-project",
  "settings",
  "sleep",
  "wake-all",
  "sidebar",
  "zoom-in",
  "select-all",
  "font-larger",
  "theme-light",
  "about",
  "next-terminal",
];

function run(name: CommandName, window: unknown): void {
  // On macOS the menu is there with no window at all.
  if (name === "new-window" || !(window instanceof BrowserWindow)) {
    openWindow();
    return;
  }
  const event = `new CustomEvent(${JSON.stringify(COMMAND_EVENT)}, ${JSON.stringify({ detail: name })})`;
  window.webContents.executeJavaScript(`dispatchEvent(${event})`).catch(() => {});
}

function menuOf(
  bindings: Bindings,
  label: string,
  ...more: MenuItemConstructorOptions[]
): MenuItemConstructorOptions {
  const items = COMMAND_NAMES.filter((name) => COMMANDS[name].menu === label).flatMap(
    (name): MenuItemConstructorOptions[] => [
      ...(STARTS_A_GROUP.includes(name) ? [SEPARATOR] : []),
      {
        id: name,
        label: COMMANDS[name].label.replace(new RegExp(`^${label}: (.)`), (_, first) => first.toUpperCase()),
        accelerator: bindings[name],
        // The page takes the key itself, as it has to in a browser.
        registerAccelerator: false,
        click: (_item, window) => run(name, window),
      },
    ],
  );
  return { label, submenu: more.length > 0 ? [...items, SEPARATOR, ...more] : items };
}

const forMac = (keys: Bindings): MenuItemConstructorOptions[] => [
  { role: "appMenu" },
  menuOf(keys, "File", { role: "close", accelerator: "Shift+Cmd+W" }),
  { role: "editMenu" },
  menuOf(keys, "Terminal"),
  menuOf(keys, "View", { role: "reload" }, { role: "togglefullscreen" }),
  menuOf(keys, "Go"),
  menuOf(keys, "Inbox"),
  { role: "windowMenu" },
  { ...menuOf(keys, "Help"), role: "help" },
];

/** The stock items would take Ctrl+R, Ctrl+Q and F11, which belong to the program in the terminal. */
const forOthers = (keys: Bindings): MenuItemConstructorOptions[] => [
  menuOf(keys, "File", { role: "quit", accelerator: "Ctrl+Shift+Q" }),
  menuOf(keys, "Terminal"),
  menuOf(
    keys,
    "View",
    { role: "reload", accelerator: "Ctrl+Shift+R" },
    { role: "togglefullscreen", accelerator: "Ctrl+Shift+F11" },
  ),
  menuOf(keys, "Go"),
  menuOf(keys, "Inbox"),
  menuOf(keys, "Help"),
];

export function installMenu(chosen: Rebindings): void {
  Menu.setApplicationMenu(Menu.buildFromTemplate((onMac ? forMac : forOthers)(bindingsOf(chosen, onMac))));
}
