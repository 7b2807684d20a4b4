import { app, session, shell } from "electron";

const ALLOWED_PERMISSIONS = ["clipboard-sanitized-write"];

/** The page never navigates and opens no window. Web links go to the user's browser. */
export function lockDownContents(): void {
  app.on("web-contents-created", (_event, contents) => {
    contents.on("will-frame-navigate", (event) => event.url === contents.getURL() || event.preventDefault());
    contents.on("will-attach-webview", (event) => event.preventDefault());
    contents.setWindowOpenHandler(({ url }) => {
      if (/^https?:\/\//i.test(url)) shell.openExternal(url).catch(() => {});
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
