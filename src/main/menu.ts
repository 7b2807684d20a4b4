import { Menu, type MenuItemConstructorOptions } from "electron";

const MAC: MenuItemConstructorOptions[] = [
  { role: "appMenu" },
  { role: "editMenu" },
  { label: "View", submenu: [{ role: "reload" }, { role: "togglefullscreen" }] },
  { role: "windowMenu" },
];

/** The stock menu would take Ctrl+W, Ctrl+R and Ctrl+Q, which belong to the shell. */
const ELSEWHERE: MenuItemConstructorOptions[] = [
  {
    label: "Moorage",
    submenu: [
      { role: "reload", accelerator: "Ctrl+Shift+R" },
      { role: "quit", accelerator: "Ctrl+Shift+Q" },
    ],
  },
];

export function installMenu(): void {
  Menu.setApplicationMenu(Menu.buildFromTemplate(process.platform === "darwin" ? MAC : ELSEWHERE));
}
