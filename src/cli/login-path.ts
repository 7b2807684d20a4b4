import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

/** A script or a launcher may lack the login shell's `PATH`, which may be the only one that leads to tmux. */
export async function findTmux(): Promise<void> {
  const { PATH = "" } = process.env;
  if (PATH.split(delimiter).some((folder) => existsSync(join(folder, "tmux")))) return;
  const { loginFolderOf } = await import("../core/machine/login-shell.ts");
  const folder = await loginFolderOf("tmux", process.env);
  if (folder) process.env.PATH = PATH ? `${PATH}${delimiter}${folder}` : folder;
}
