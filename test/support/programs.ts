import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "vitest";
import { onPath } from "./on-path.ts";
import { ROOT } from "./sandbox.ts";

/** Where Electron's own package would look, without letting it start a download. */
function electron(): string | undefined {
  const folder = join(ROOT, "node_modules/electron");
  const named = existsSync(join(folder, "path.txt"))
    ? readFileSync(join(folder, "path.txt"), "utf8")
    : "electron";
  return [join(process.env.ELECTRON_OVERRIDE_DIST_PATH ?? join(folder, "dist"), named)].find(existsSync);
}

const installable = (name: string, debianPackage = name) => ({
  path: onPath(name),
  remedy: `install the package "${debianPackage}"`,
});

export const programs = {
  tmux: installable("tmux"),
  chromium: {
    // The whole browser builds a window of its own around each test's page, which doubles the cost.
    path: onPath("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"),
    remedy: 'install the package "chromium-headless-shell", or "chromium"',
  },
  Xvfb: installable("Xvfb", "xvfb"),
  electron: { path: electron(), remedy: 'run "npx install-electron", or set ELECTRON_OVERRIDE_DIST_PATH' },
  xdotool: installable("xdotool"),
  sshd: installable("sshd", "openssh-server"),
  perl: installable("perl"),
  busybox: installable("busybox"),
  dash: installable("dash"),
  zsh: installable("zsh"),
  fish: installable("fish"),
  tcsh: installable("tcsh"),
};

/** The default reporter only counts what is skipped. */
function skipAloud(skip: () => void, why: string): void {
  process.stderr.write(`Skipped ${why}\n`);
  skip();
}

/** A suite that needs programs. If one is missing it is skipped by name, and under CI that is a failure. */
export function describeWith(needs: (keyof typeof programs)[], name: string, suite: () => void): void {
  const missing = needs.filter((need) => !programs[need].path);
  if (missing.length === 0) {
    describe(name, suite);
    return;
  }
  const why = `${name}: ${missing.map((need) => `${need} is missing (${programs[need].remedy})`).join("; ")}`;
  test(why, ({ skip }) => {
    if (process.env.CI === "true") throw new Error(why);
    skipAloud(skip, why);
  });
}

/**
 * A suite that reads a folder of `../shared`, which lies beside the repository and is no part of it.
 * Without that folder it is skipped by name, under CI too.
 */
export function describeWithShared(folder: string, name: string, suite: (path: string) => void): void {
  const path = join(ROOT, "../shared", folder);
  if (existsSync(path)) {
    describe(name, () => suite(path));
    return;
  }
  const why = `${name}: ../shared/${folder} is missing (it is not part of this repository)`;
  test(why, ({ skip }) => skipAloud(skip, why));
}
