import { quote, type Runner } from "../support/programs.ts";
import { environmentBytesScript } from "./darwin/kernel-commands.ts";
import { runTelling, WRITABLE } from "./writable.ts";

/** A text that only the machine which sealed it can open, since its key never leaves it. */
export type Sealed = string & { readonly sealed: unique symbol };

/** Outside every profile, so that a copy of one holds no secret. No variable moves it, as callers differ in those. */
export const PRIVATE_FOLDER = '"$HOME"/.local/state/moorage-private';

/** The key is random, so it needs no stretching, for which a Mac's openssl has no option. */
const CIPHER = 'openssl enc -aes-256-cbc -md sha256 -a -pass "file:$moorage_key"';
/** Ends every text, so that one which was cut short or opened with another key is known as that. */
const WHOLE = "#whole";

const UNSEAL = `moorage_unseal() {
  moorage_text=$(printf '%s\\n' "$1" | ${CIPHER} -d 2>/dev/null) && case $moorage_text in *'${WHOLE}') ;; *) false;; esac
}`;

const FIND_KEY = `moorage_key=${PRIVATE_FOLDER}/key
command -v openssl >/dev/null || { echo "openssl is not installed." >&2; exit 1; }`;

/** Of two at once, both go on with the key that was linked first. */
const MAKE_KEY = `${FIND_KEY}
[ -e "$moorage_key" ] || (
  umask 077; mkdir -p "\${moorage_key%/*}" && openssl rand -hex 32 >"$moorage_key.$$" && ln "$moorage_key.$$" "$moorage_key" 2>/dev/null
  rm -f "$moorage_key.$$"
)
[ -s "$moorage_key" ] && [ -r "$moorage_key" ] || { echo "The key $moorage_key cannot be made or read." >&2; exit 1; }
chmod 600 "$moorage_key" 2>/dev/null || :`;

/** Turns an environment, as decimal bytes, into the shell code that sets it. It prints nothing for an empty one. */
const EXPORTS_AWK = String.raw`
{ for (i = 1; i <= NF; i++) {
  if ($i == 39) entry = entry "'\\''"
  else if ($i != 0) entry = entry sprintf("%c", $i + 0)
  else { if (entry ~ /^[A-Za-z_][A-Za-z0-9_]*=/ && entry !~ "^(" without ")=") { print "command export '" entry "' 2>/dev/null"; found = 1 }; entry = "" }
} }
END { if (found) print "${WHOLE}" }`;

const ENVIRONMENT = `{ if [ -e /proc/self/environ ]; then od -An -v -tu1 "/proc/$1/environ"; else ${environmentBytesScript} "$1"; fi; } |
  LC_ALL=C awk -v without="$2" ${quote(EXPORTS_AWK)}`;

/** What is sealed is opened again at once, so that it is known to be whole. */
const sealing = (source: string, otherwise: string) => `${MAKE_KEY}\n${UNSEAL}
sealed=$(${source} | ${CIPHER} 2>/dev/null) && moorage_unseal "$sealed" || { echo ${quote(otherwise)} >&2; exit 1; }
printf %s "$sealed"`;

export const seal = (machine: Runner, text: string) =>
  runTelling(machine, sealing(`printf '%s\\n${WHOLE}' "$1"`, "openssl could not seal it."), [
    text,
  ]) as Promise<Sealed>;

/**
 * As shell code that sets it. It is read and sealed there, and so never leaves that machine in clear. `without` is an
 * extended regular expression for names.
 */
export const sealEnvironmentOf = (machine: Runner, pid: number, without = "=") =>
  runTelling(machine, sealing(ENVIRONMENT, "Its environment could not be read."), [
    String(pid),
    without,
  ]) as Promise<Sealed>;

/** Throws why what a wake needs cannot be kept on that machine. */
export const assertCanKeep = (machine: Runner): Promise<unknown> =>
  runTelling(machine, `${WRITABLE}\nmoorage_writable ${PRIVATE_FOLDER} || exit\n${MAKE_KEY}`);

/** Null if that machine's key is not the one that sealed it. */
export async function unseal(machine: Runner, sealed: Sealed): Promise<string | null> {
  const script = `${FIND_KEY}\n${UNSEAL}\n! moorage_unseal "$1" || printf %s "$moorage_text"`;
  return (await runTelling(machine, script, [sealed])).slice(0, -WHOLE.length - 1) || null;
}

const keyFiles = new WeakMap<Runner, string>();

/** A pane may have another `HOME`, so it is told this. */
export async function keyFileOf(machine: Runner): Promise<string> {
  const path = keyFiles.get(machine) ?? (await runTelling(machine, `printf %s ${PRIVATE_FOLDER}/key`));
  keyFiles.set(machine, path);
  return path;
}

/** A condition for a pane's script. Once it has succeeded, `$moorage_text` is what was sealed. */
export const openingOf = (sealed: Sealed, keyFile: string): string =>
  `moorage_key=${quote(keyFile)}\n${UNSEAL}\nmoorage_unseal ${quote(sealed)}`;
