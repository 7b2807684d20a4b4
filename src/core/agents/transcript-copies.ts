import type { Machine } from "../machine/machine.ts";
import { PRIVATE_FOLDER } from "../machine/vault.ts";
import { runScript } from "../support/programs.ts";

/** On the machine that has the transcript, and outside the profile, since a transcript holds whatever was said. */
const COPIES = `${PRIVATE_FOLDER}/transcripts`;
const TIMEOUT_MS = 120_000;

const KEEP = `copy=${COPIES}/$1/$2; shift 2; umask 077; rm -rf "$copy.new"
for path; do
  [ ! -e "$path" ] || { mkdir -p "$copy.new\${path%/*}" && cp -R "$path" "$copy.new$path"; } || { rm -rf "$copy.new"; exit 1; }
done
rm -rf "$copy" && mv "$copy.new" "$copy"`;

const PUT_BACK = `cd ${COPIES}/$1/$2 2>/dev/null || exit 0; umask 077
find . -type f -exec sh -c 'for file; do
  path=\${file#.}; [ -e "$path" ] || { mkdir -p "\${path%/*}" && cp "$file" "$path.new" && mv "$path.new" "$path"; } || exit
done' sh {} +`;

/** Below it, each file of a conversation's copy has the whole path of its original. */
export const copyFolder = (home: string, nodeId: string, conversation: string): string =>
  `${COPIES.replace('"$HOME"', () => home)}/${nodeId}/${conversation}`;

/** In place of any earlier copy. */
export const keepCopy = (
  machine: Machine,
  nodeId: string,
  conversation: string,
  paths: string[],
): Promise<unknown> => runScript(machine, KEEP, [nodeId, conversation, ...paths], TIMEOUT_MS);

/** Only what is missing is put back. */
export const putCopyBack = (machine: Machine, nodeId: string, conversation: string): Promise<unknown> =>
  runScript(machine, PUT_BACK, [nodeId, conversation], TIMEOUT_MS);

export const dropCopies = (machine: Machine, nodeIds: string[]): Promise<unknown> =>
  runScript(machine, `for node; do rm -rf ${COPIES}/"$node" || exit; done`, nodeIds, TIMEOUT_MS);

/**
 * Or the clean-up that an agent makes as it starts could take the very transcript that it has just opened. It cannot
 * where the disk is read-only.
 */
export const renew = (machine: Machine, paths: string[]): Promise<unknown> =>
  runScript(machine, 'for path; do [ ! -w "$path" ] || touch -c "$path" || exit; done', paths, 5000);
