import { type BrowserWindow, Menu } from "electron";

/** A browser has a menu for a right click, and Electron has none. A terminal counts as a field. */
export function offerContextMenu(window: BrowserWindow): void {
  window.webContents.on("context-menu", (_event, { isEditable, editFlags }) => {
    if (!isEditable && !editFlags.canCopy) return;
    // With no accelerator shown, since the stock ones are the shell's keys in a terminal.
    Menu.buildFromTemplate([
      { label: "Copy", enabled: editFlags.canCopy, click: () => window.webContents.copy() },
      { label: "Paste", enabled: isEditable, click: () => window.webContents.paste() },
    ]).popup({ window });
  });
}
