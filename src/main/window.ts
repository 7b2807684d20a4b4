import { app, BrowserWindow, Menu, nativeTheme } from "electron";
import { packageFile } from "../core/support/files.ts";
import { APP_URL } from "./scheme.ts";
import { lastPlaces, newPlace, type Place, rememberPlace } from "./window-place.ts";

const CASCADE = 28;

export function reopenWindows(): void {
  for (const place of lastPlaces()) open(place, true);
}

export function openWindow(): void {
  // A second window exactly over the first would look as if nothing had happened.
  const front = (BrowserWindow.getFocusedWindow() ?? BrowserWindow.getAllWindows()[0])?.getBounds();
  open(
    { ...newPlace(), ...(front && { x: front.x + CASCADE, y: front.y + CASCADE, maximised: false }) },
    false,
  );
}

function open({ maximised, slot, ...bounds }: Place, isReopened: boolean): void {
  const window = new BrowserWindow({
    title: "Moorage",
    ...bounds,
    minWidth: 640,
    minHeight: 420,
    backgroundColor: nativeTheme.shouldUseDarkColors ? "#0b0e12" : "#eef1f4",
    webPreferences: {
      preload: packageFile("out/preload/index.cjs"),
      sandbox: true,
      contextIsolation: true,
      nodeIntegration: false,
      spellcheck: false,
    },
  });
  if (maximised) window.maximize();
  rememberPlace(window, slot);
  offerContextMenu(window);
  offerMenuKey(window);
  void window.loadURL(`${APP_URL}?slot=${slot}${isReopened ? "&reopened" : ""}`);
}

export function showWindow(wanted: BrowserWindow | null = null): void {
  const window = wanted ?? BrowserWindow.getAllWindows()[0];
  if (!window) {
    openWindow();
    return;
  }
  if (window.isMinimized()) window.restore();
  window.show();
  window.focus();
}

/** Unlike a notification or a badge, this needs neither a signature nor a permission. */
export function callAttention(window: BrowserWindow | null): void {
  if (app.dock) app.dock.bounce("informational");
  else if (window && !window.isFocused())
    window.once("focus", () => window.flashFrame(false)).flashFrame(true);
}

/** Alt and F10, which open a menu bar elsewhere, belong to the program in the terminal. */
function offerMenuKey(window: BrowserWindow): void {
  if (process.platform === "darwin") return;
  window.webContents.on("before-input-event", (event, { type, key, control, shift }) => {
    if (type !== "keyDown" || key !== "F10" || !control || !shift) return;
    event.preventDefault();
    Menu.getApplicationMenu()?.popup({ window, x: 0, y: 0 });
  });
}

/** A browser has a menu for a right click, and Electron has none. A terminal counts as a field. */
function offerContextMenu(window: BrowserWindow): void {
  window.webContents.on("context-menu", (_event, { isEditable, editFlags }) => {
    if (!isEditable && !editFlags.canCopy) return;
    // With no accelerator shown, since the stock ones are the shell's keys in a terminal.
    Menu.buildFromTemplate([
      { label: "Copy", enabled: editFlags.canCopy, click: () => window.webContents.copy() },
      { label: "Paste", enabled: isEditable, click: () => window.webContents.paste() },
    ]).popup({ window });
  });
}
