// Makes the .deb with dpkg-deb. electron-builder's own target downloads its tools, has no command line, and
// judges as root whether users can have a sandbox.
import { execFileSync, spawnSync } from "node:child_process";
import {
  chmodSync,
  cpSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { FuseV1Options, FuseVersion, flipFuses } from "@electron/fuses";
import { ROOT, say } from "./prepare.js";

const { name, version, description } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));

/** Chromium cannot run its sandbox helper from a path that has a space. */
const APP = "opt/moorage";
const EXECUTABLE = "moorage-desktop";
const ARCHITECTURES = { x64: "amd64", arm64: "arm64", armv7l: "armhf" };

// The t64 names come first: on Ubuntu 24.04 the old libasound2 is also provided by an emulation that Electron
// cannot load.
const DEPENDS = [
  "tmux (>= 3.1)",
  "openssl",
  "libgtk-3-0t64 | libgtk-3-0",
  "libasound2t64 | libasound2",
  "libnss3",
  "libgbm1",
  "libudev1",
];
const RECOMMENDS = ["openssh-client", "libnotify4", "xdg-utils"];

async function layOut(root, appFolder) {
  const at = (path) => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    return join(root, path);
  };
  cpSync(appFolder, at(APP), { recursive: true, verbatimSymlinks: true });
  rmSync(at(`${APP}/AppRun`));
  renameSync(at(`${APP}/moorage.desktop`), at("usr/share/applications/moorage.desktop"));
  renameSync(at(`${APP}/${EXECUTABLE}.png`), at(`usr/share/pixmaps/${EXECUTABLE}.png`));
  cpSync(join(ROOT, "LICENSE"), at(`usr/share/doc/${name}/copyright`));
  cpSync(join(ROOT, "resources/linux/moorage"), at(`${APP}/moorage`));
  for (const command of ["moorage", EXECUTABLE]) symlinkSync(`/${APP}/${command}`, at(`usr/bin/${command}`));

  // For the command. The executable has no rights of its own here, so running it as Node gains nobody any.
  await flipFuses(at(`${APP}/${EXECUTABLE}`), { version: FuseVersion.V1, [FuseV1Options.RunAsNode]: true });
}

function writeControl(root, architecture) {
  const kibibytes = execFileSync("du", ["-sk", "--apparent-size", root], { encoding: "utf8" });
  const fields = {
    Package: name,
    // To dpkg only a tilde marks a version as earlier than its release.
    Version: version.replace("-", "~"),
    Architecture: architecture,
    Maintainer: "The Moorage authors",
    "Installed-Size": Number.parseInt(kibibytes, 10),
    Depends: DEPENDS.join(", "),
    Recommends: RECOMMENDS.join(", "),
    Section: "devel",
    Priority: "optional",
    Description: description,
  };
  const lines = Object.entries(fields).map(([key, value]) => `${key}: ${value}\n`);
  mkdirSync(join(root, "DEBIAN"));
  writeFileSync(join(root, "DEBIAN/control"), lines.join(""));
}

/** Packs an app's folder into a .deb beside it. Returns its path, or null where there is no dpkg-deb. */
export async function makeDeb(appFolder, arch) {
  if (spawnSync("dpkg-deb", ["--version"]).error) {
    say("no .deb was made, because dpkg-deb is not installed.");
    return null;
  }
  const architecture = ARCHITECTURES[arch];
  const deb = join(dirname(appFolder), `${name}_${version}_${architecture}.deb`);
  const root = mkdtempSync(`${appFolder}-deb-`);
  try {
    await layOut(root, appFolder);
    writeControl(root, architecture);
    execFileSync("chmod", ["-R", "u=rwX,go=rX,a-s", root]);
    // Chromium uses this helper only where user namespaces are denied. An AppArmor profile that allowed them
    // would be inherited by every pane.
    chmodSync(join(root, APP, "chrome-sandbox"), 0o4755);
    // Every dpkg reads gzip, and xz takes minutes.
    execFileSync("dpkg-deb", ["--root-owner-group", "-Zgzip", "-z6", "--build", root, deb]);
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
  say(`made ${deb}`);
  return deb;
}
