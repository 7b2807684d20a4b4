import { readFileSync } from "node:fs";
import { Arch } from "electron-builder";
import { makeDeb } from "./scripts/deb.js";

const desktopFile = readFileSync(new URL("resources/moorage.desktop", import.meta.url), "utf8");
// Each target has a path of its own for `Exec`.
const { Exec, ...entry } = Object.fromEntries(
  [...desktopFile.matchAll(/^(\w+)=(.*)$/gm)].map(([, key, value]) => [key, value]),
);

const electronDist = process.env.ELECTRON_OVERRIDE_DIST_PATH;
const linuxApps = [];

/** @type {import("electron-builder").Configuration} */
export default {
  appId: "app.moorage.desktop",
  directories: { buildResources: "resources" },
  electronDist,
  files: [
    "bin",
    "out",
    "resources/kit",
    "resources/skill",
    "!**/node_modules/better-sqlite3-node20",
    "!**/node_modules/{better-sqlite3,node-pty}/{deps,src,third_party}",
    "!**/prebuilds/{win32,linuxmusl}-*",
  ],
  asarUnpack: ["**/node_modules/{better-sqlite3,node-pty}/**"],
  // Both native modules come prebuilt for N-API, which Electron loads as it is.
  npmRebuild: false,
  electronFuses: {
    runAsNode: false,
    enableNodeOptionsEnvironmentVariable: false,
    enableNodeCliInspectArguments: false,
    enableEmbeddedAsarIntegrityValidation: true,
    onlyLoadAppFromAsar: true,
    grantFileProtocolExtraPrivileges: false,
    // Apple silicon runs no program whose signature the fuses have broken.
    resetAdHocDarwinSignature: true,
  },
  afterPack({ electronPlatformName, appOutDir, arch }) {
    if (electronPlatformName === "linux" && !process.argv.includes("--dir"))
      linuxApps.push({ appOutDir, arch });
  },
  // An app's folder is finished only now: its fuses are set after `afterPack`.
  async afterAllArtifactBuild() {
    const debs = await Promise.all(linuxApps.map(({ appOutDir, arch }) => makeDeb(appOutDir, Arch[arch])));
    return debs.filter(Boolean);
  },
  // By default its desktop entry passes --no-sandbox.
  appImage: { executableArgs: [] },
  linux: {
    // The tools for archives are downloaded from GitHub, as Electron is unless its folder was given.
    target: electronDist ? "dir" : ["AppImage", "tar.gz"],
    // `moorage` is the command line.
    executableName: Exec,
    icon: "resources/icon.png",
    category: "Development",
    desktop: { entry },
    extraFiles: [
      // The app's folder is copied over the launcher that electron-builder writes.
      { from: "resources/linux/AppRun", to: "AppRun" },
      { from: "resources/moorage.desktop", to: "moorage.desktop" },
      { from: "resources/icon.png", to: `${entry.Icon}.png` },
    ],
  },
  mac: {
    target: [{ target: "dmg", arch: ["arm64", "x64"] }],
    icon: "resources/icon.png",
    category: "public.app-category.developer-tools",
  },
};
