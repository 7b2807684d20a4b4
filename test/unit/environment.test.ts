import { expect, test } from "vitest";
import { userEnvironment } from "../../src/core/machine/environment.ts";

const USER = { HOME: "/home/ada", SHELL: "/bin/zsh", PATH: "/usr/bin:/bin" };
const MOUNT = "/tmp/.mount_Moorag";

/** What an AppImage's runtime, and then electron-builder's launcher, make of a user's variables. */
function insideAppImage(own: Record<string, string>) {
  const before = (name: string, added: string) => [added, own[name]].filter(Boolean).join(":");
  return {
    ...own,
    APPIMAGE: "/home/ada/Moorage.AppImage",
    ARGV0: "./Moorage.AppImage",
    APPDIR: MOUNT,
    OWD: "/home/ada",
    PATH: before("PATH", `${MOUNT}:${MOUNT}/usr/sbin`),
    XDG_DATA_DIRS: `${before("XDG_DATA_DIRS", `${MOUNT}/usr/share/`)}:/usr/share/gnome:/usr/local/share/:/usr/share/`,
    LD_LIBRARY_PATH: before("LD_LIBRARY_PATH", `${MOUNT}/usr/lib`),
    GSETTINGS_SCHEMA_DIR: before("GSETTINGS_SCHEMA_DIR", `${MOUNT}/usr/share/glib-2.0/schemas`),
  };
}

test("a search path that only an AppImage set is unset, not left empty", () => {
  expect(userEnvironment(insideAppImage(USER))).toEqual(USER);
  expect(userEnvironment({ ...insideAppImage(USER), LD_LIBRARY_PATH: `${MOUNT}/usr/lib:` })).toEqual(USER);
});

test("the user's own search paths come out of an AppImage as they went in", () => {
  const own = {
    ...USER,
    LD_LIBRARY_PATH: `/opt/cuda/lib:${MOUNT}2/lib`,
    XDG_DATA_DIRS: "/usr/share/gnome:/usr/local/share/:/usr/share/",
    GSETTINGS_SCHEMA_DIR: "/home/ada/schemas",
  };
  expect(userEnvironment(insideAppImage(own))).toEqual(own);
});

test("outside an AppImage and Electron, the same names are the user's", () => {
  const own = { ...USER, APPDIR: "/usr", OWD: "/srv", GDK_BACKEND: "x11", NO_AT_BRIDGE: "1" };
  expect(userEnvironment(own)).toEqual(own);
});

test("what a desktop or npm adds at a launch is dropped", () => {
  const launched = {
    ...USER,
    GIO_LAUNCHED_DESKTOP_FILE: "/usr/share/applications/moorage.desktop",
    GIO_LAUNCHED_DESKTOP_FILE_PID: "7",
    XDG_ACTIVATION_TOKEN: "once",
    CHROME_DESKTOP: "moorage.desktop",
    ORIGINAL_XDG_CURRENT_DESKTOP: "GNOME",
    npm_lifecycle_event: "start",
    NODE: "/usr/bin/node",
    PATH: `/home/ada/moorage/node_modules/.bin:${USER.PATH}`,
  };
  expect(userEnvironment(launched)).toEqual(USER);
});
