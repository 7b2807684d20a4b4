import { BrowserWindow, nativeTheme } from "electron";
import { packageFile } from "../core/support/package-files.ts";
import { APP_URL } from "./scheme.ts";

export function openWindow(): void {
  const window = new BrowserWindow({
    title: "Moorage",
    width: 1360,
    height: 860,
    minWidth: 640,
    minHeight: 420,
    autoHideMenuBar: true,
    backgroundColor: nativeTheme.shouldUseDarkColors ? "#0b0e12" : "#eef1f4",
    webPreferences: {
      preload: packageFile("out/preload/index.cjs"),
      sandbox: true,
      contextIsolation: true,
      nodeIntegration: false,
      spellcheck: false,
    },
  });
  void window.loadURL(APP_URL);
}

export function showWindow(): void {
  const [window] = BrowserWindow.getAllWindows();
  if (!window) {
    openWindow();
    return;
  }
  if (window.isMinimized()) window.restore();
  window.show();
  window.focus();
}
