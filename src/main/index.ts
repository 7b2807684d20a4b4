import { join } from "node:path";
import { app, BrowserWindow, dialog, ipcMain } from "electron";
import { openProfile } from "../core/store/profile.ts";
import { Gateway } from "../core/supervisor/gateway.ts";
import { greet, restartSupervisor } from "../core/supervisor/restart.ts";
import { reasonOf } from "../protocol/reply.ts";
import { RESTART_TERMS, VERSION } from "../protocol/version.ts";
import { loginEnvironment } from "./login-environment.ts";
import { installMenu } from "./menu.ts";
import { portChannel } from "./port-channel.ts";
import { isAppPage, registerAppScheme, serveAppScheme } from "./scheme.ts";
import { lockDownContents } from "./security.ts";
import { openWindow, reopenWindows, showWindow } from "./window.ts";
import { keepPlacesThroughQuit } from "./window-place.ts";

/** The app that runs has been told to show itself, which is all that is needed unless it is of another version. */
async function offerToReplace(): Promise<void> {
  if (typeof (await greet(openProfile(process.env), VERSION)) !== "number") return;
  await app.whenReady();
  const message = "Another version of Moorage is running";
  const buttons = ["Restart with this version", "Cancel"];
  if ((await dialog.showMessageBox({ message, detail: RESTART_TERMS, buttons, cancelId: 1 })).response === 1)
    return;
  await restartSupervisor(process.env, { wanted: VERSION });
  app.relaunch();
}

async function run(): Promise<void> {
  // Electron keeps its single-instance lock there, so each profile has a desktop app of its own.
  app.setPath("userData", join(openProfile(process.env).folder, "desktop"));
  if (!app.requestSingleInstanceLock()) return offerToReplace().then(() => app.exit(0));
  registerAppScheme();

  const lastLogin = join(app.getPath("userData"), "login-environment");
  const starting = loginEnvironment(process.env, process.platform, lastLogin).then(
    (environment) => new Gateway(environment, () => app.relaunch()),
  );
  ipcMain.on("connect", async ({ ports: [port], sender, senderFrame }) => {
    if (!port || !isAppPage(senderFrame?.url)) return;
    const channel = portChannel(port, BrowserWindow.fromWebContents(sender));
    await (await starting).connect(channel);
  });

  await app.whenReady();
  serveAppScheme();
  lockDownContents();
  installMenu({});
  keepPlacesThroughQuit();
  reopenWindows();

  app.on("second-instance", () => showWindow());
  app.on("activate", () => BrowserWindow.getAllWindows().length === 0 && openWindow());
  app.on("window-all-closed", () => process.platform === "darwin" || app.quit());
  const gateway = await starting;
  app.once("will-quit", (event) => {
    event.preventDefault();
    // Electron ignores a quit that is asked for before this event has returned.
    void gateway.finish().then(() => setImmediate(() => app.quit()));
  });
  // The window is told the reason when it connects.
  await gateway.standBy("command").catch(() => {});
}

run().catch((error) => {
  console.error(`moorage: ${reasonOf(error)}`);
  dialog.showErrorBox("Moorage cannot start", reasonOf(error));
  app.exit(1);
});
