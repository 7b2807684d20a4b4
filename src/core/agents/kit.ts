import { readdirSync, readFileSync, statSync } from "node:fs";
import { join, posix } from "node:path";
import type { Machine } from "../machine/machine.ts";
import { packageFile } from "../support/files.ts";
import { fingerprint } from "../support/ids.ts";
import { quote, runScript } from "../support/programs.ts";

/** Stands for the kit's own path, which only that machine knows. */
export const KIT = "\u0001";
/** What a pane runs that is added by hand. */
export const PANE_SCRIPT = "pane.sh";

function packagedFiles(): [name: string, text: string][] {
  const source = packageFile("resources/kit");
  return readdirSync(source, { recursive: true, encoding: "utf8" })
    .filter((file) => statSync(join(source, file)).isFile())
    .map((file) => [file, readFileSync(join(source, file), "utf8")]);
}

/**
 * Copies our hooks to a private folder on a machine, where they outlive this installation, unless they are there.
 * Returns its path. `paneSetup` is shell code, with `KIT` for that path.
 */
export async function installKit(
  machine: Machine,
  folderInShell: string,
  paneSetup: string,
): Promise<string> {
  const pane = `moorage_kit=\${0%/*}\n${paneSetup.replaceAll(KIT, `'"$moorage_kit"'`)}\nexec "$SHELL" -l\n`;
  const files = [...packagedFiles(), [PANE_SCRIPT, pane] as const];
  const edition = fingerprint(JSON.stringify(files), 16);
  const writes = [...files, ["edition", `${edition}\n`]].map(
    ([file = "", text = ""]) =>
      `mkdir -p ${quote(posix.dirname(file))} && printf %s ${quote(text)} >.$$ && mv .$$ ${quote(file)}`,
  );
  const isThere = [
    `read -r edition <edition && [ "$edition" = ${edition} ]`,
    ...files.map(([file]) => `[ -s ${quote(file)} ]`),
  ];
  const script = `umask 077; [ -d ${folderInShell} ] || mkdir -p ${folderInShell} && cd ${folderInShell} || exit
{ ${isThere.join(" && ")}; } 2>/dev/null || { ${writes.join(" &&\n")}; } && pwd -P`;
  return (await runScript(machine, script, [], 5000)).replace(/\n$/, "");
}
