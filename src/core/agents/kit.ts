import { readdirSync, readFileSync, statSync } from "node:fs";
import { join, posix } from "node:path";
import type { Machine } from "../machine/machine.ts";
import { runTelling, WRITABLE } from "../machine/writable.ts";
import { packageFile } from "../support/files.ts";
import { fingerprint } from "../support/ids.ts";
import { quote } from "../support/programs.ts";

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
  // It is looked for far more often than it is missing, so its files travel only then.
  const look = `cd ${folderInShell} && ${isThere.join(" && ")} && pwd -P || :`;
  const install = `${WRITABLE}\numask 077; moorage_writable ${folderInShell} || exit
mkdir -p ${folderInShell} && cd ${folderInShell} || exit
${writes.join(" &&\n")} && pwd -P || { rm -f .$$; exit 1; }`;
  return ((await runTelling(machine, look)) || (await runTelling(machine, install))).replace(/\n$/, "");
}
