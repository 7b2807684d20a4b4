import { app, BrowserWindow, session, shell } from "electron";
import { parse } from "jsonc-parser";
import { Rebindings } from "../protocol/shortcuts.ts";
import { installMenu } from "./menu.ts";
import { APP_URL } from "./scheme.ts";
import { callAttention, openWindow, showWindow } from "./window.ts";

/** The page asks to open this after a click on a notification, since it cannot raise its own window. */
const SHOW_WINDOW_URL = `${APP_URL}show-window`;
/** And this, when the system has not shown its notification. */
const CALL_ATTENTION_URL = `${APP_URL}call-attention`;
/** And this, with the shortcuts that the user has changed. */
const SHORTCUTS_URL = `${APP_URL}shortcuts?`;

function showShortcuts(url: string): void {
  const chosen = Rebindings.safeParse(parse(new URL(url).searchParams.get("chosen") ?? ""));
  if (chosen.success) installMenu(chosen.data);
}

const ALLOWED_PERMISSIONS = ["clipboard-read", "clipboard-sanitized-write", "notifications"];

/** The page never navigates and opens no window but another of the app. Web links go to the user's browser. */
export function lockDownContents(): void {
  app.on("web-contents-created", (_event, contents) => {
    contents.on("will-frame-navigate", (event) => event.url === contents.getURL() || event.preventDefault());
    contents.on("will-attach-webview", (event) => event.preventDefault());
    contents.setWindowOpenHandler(({ url }) => {
      if (url === SHOW_WINDOW_URL) showWindow(BrowserWindow.fromWebContents(contents));
      else if (url === CALL_ATTENTION_URL) callAttention(BrowserWindow.fromWebContents(contents));
      else if (url.startsWith(SHORTCUTS_URL)) showShortcuts(url);
      else if (url === APP_URL) openWindow();
      else if (/^https?:\/\//i.test(url)) shell.openExternal(url).catch(() => {});
      return { action: "deny" };
    });
  });
  session.defaultSession.setPermissionCheckHandler((_contents, permission) =>
    ALLOWED_PERMISSIONS.includes(permission),
  );
  session.defaultSession.setPermissionRequestHandler((_contents, permission, grant) =>
    grant(ALLOWED_PERMISSIONS.includes(permission)),
  );
}
