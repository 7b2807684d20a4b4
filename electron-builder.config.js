import { readFileSync } from "node:fs";

const desktopFile = readFileSync(new URL("resources/moorage.desktop", import.meta.url), "utf8");
// Each target has a path of its own for `Exec`.
const { Exec, ...entry } = Object.fromEntries(
  [...desktopFile.matchAll(/^(\w+)=(.*)$/gm)].map(([, key, value]) => [key, value]),
);

const electronDist = process.env.ELECTRON_OVERRIDE_DIST_PATH;

/** @type {import("electron-builder").Configuration} */
export default {
  appId: "app.moorage.desktop",
  directories: { buildResources: "resources" },
  electronDist,
  files: [
    "out",
    "resources/kit",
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
  linux: {
    // The tools for archives are downloaded from GitHub, as Electron is unless its folder was given.
    target: electronDist ? "dir" : ["AppImage", "tar.gz"],
    // `moorage` is the command line.
    executableName: Exec,
    icon: "resources/icon.png",
    category: "Development",
    desktop: { entry },
    extraFiles: [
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
