import { spawnSync } from "node:child_process";
import { realpathSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { quote } from "../../core/support/programs.ts";

/** Chromium's last words when its helper is not setuid root, is missing, or was run without root's rights. */
const NO_SANDBOX =
  /SUID sandbox helper|No usable sandbox|setuid sandbox is not|Failed to move to new namespace/;
/** It runs the helper's path only as far as the first space. */
const NO_HELPER = /failed to execvp[\s\S]*FATAL.*zygote_host/;
const SETUID = 0o4000;

const CAUSE =
  "Electron's sandbox cannot start: this system denies it user namespaces, as AppArmor does on Ubuntu 24.04,";

function isMountedNosuid(path: string): boolean {
  const { stdout } = spawnSync("findmnt", ["-no", "OPTIONS", "-T", path], { encoding: "utf8" });
  return /\bnosuid\b/.test(stdout ?? "");
}

/** Why making the helper setuid root would not mend it, or null if it would. */
function whyUnusable(helper: string): string | null {
  const file = statSync(helper, { throwIfNoEntry: false });
  if (!file) return "is missing";
  if (/\s/.test(helper)) return "cannot run from a path that has a space";
  if (isMountedNosuid(helper)) return "is on a disk that is mounted nosuid";
  return file.uid === 0 && file.mode & SETUID ? "was refused root's rights" : null;
}

/** The cause and its remedy, as lines, if what a failed Electron printed shows that it had no sandbox. */
export function explainSandbox(electron: string, printed: string): string[] | null {
  if (!NO_SANDBOX.test(printed) && !NO_HELPER.test(printed)) return null;
  const helper = join(dirname(realpathSync(electron)), "chrome-sandbox");
  const obstacle = whyUnusable(helper);
  if (!obstacle) {
    return [
      `${CAUSE} and its helper is not setuid root. This command mends it:`,
      `  sudo chown root:root ${quote(helper)} && sudo chmod 4755 ${quote(helper)}`,
    ];
  }
  const cause = `${CAUSE} and its helper ${helper} ${obstacle}.`;
  if (process.versions.electron) return [cause];
  return [
    `${cause} The .deb has a helper that works. From a checkout, this command installs it:`,
    "  npm run dist && sudo apt install ./dist/moorage_*.deb",
  ];
}
