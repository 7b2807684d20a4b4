import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** A second fence: even code that forgets its sandbox finds no real home, profile or tmux server. */
export default function setup() {
  const folder = mkdtempSync(join(tmpdir(), "moorage-suite-"));
  Object.assign(process.env, { HOME: folder, MOORAGE_HOME: join(folder, "profile"), TMUX_TMPDIR: folder });
  for (const name of Object.keys(process.env)) {
    if (/^(TMUX|TMUX_PANE|MOORAGE_RUN|XDG_(CONFIG|DATA)_HOME|NODETERM_.*)$/.test(name))
      delete process.env[name];
  }
  return () => rmSync(folder, { recursive: true, force: true });
}
