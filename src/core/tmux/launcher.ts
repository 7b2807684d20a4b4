import { quote } from "../support/programs.ts";
import { BECOME, exportsOf } from "./environment.ts";

export const PAUSED_OPTION = "@moorage-paused";

/** A pane's exit status when its agent could not resume. */
export const NOT_RESUMED = {
  openedElsewhere: 115,
  otherProvider: 116,
  sealed: 117,
  notFound: 118,
  failed: 119,
};

const CAUSES = new Map<number | null, string>([
  [NOT_RESUMED.openedElsewhere, "That conversation was opened in another session at the same moment."],
  [
    NOT_RESUMED.otherProvider,
    "The agent ran against another provider, whose key version 0.1.0 did not keep, and your login's key must not go there. Wake it as a shell, set both, and resume it by hand.",
  ],
  [NOT_RESUMED.sealed, "The agent's variables could not be unsealed."],
  [NOT_RESUMED.notFound, "The agent is no longer where it was started from, and your shell finds no other."],
  [NOT_RESUMED.failed, "The agent could not resume, as its last lines tell."],
]);

export const whyNotResumed = (exitStatus: number | null): string | null => CAUSES.get(exitStatus) ?? null;

/** What a pane runs before it is a shell again. */
export type Command = {
  words: string[];
  /** Its first word may be an alias or a function of the user's shell. */
  asTyped: boolean;
  /** Set last, over whatever the profile has set. */
  variables: Record<string, string>;
  /** POSIX code that runs just before it, and may change its environment and its words, which are `$@`. */
  prepare: string;
  resuming: boolean;
};

/** Every variable that carries a launch through the user's shell. */
const CARRIERS =
  "MOORAGE_CLAIM MOORAGE_LAUNCH MOORAGE_IN_POSIX MOORAGE_IN_FISH MOORAGE_FOLDER MOORAGE_TMUX MOORAGE_SOCKET MOORAGE_PANE";
/** Linux refuses a variable of more than 128 kB, and a character takes up to three bytes. */
const PART_LENGTH = 40_000;

/**
 * Means the same to every shell. Where `sh` is bash, the launcher must be interactive: otherwise Apple's bash 3.2
 * never sees its job stop, and bash 5 exits when Ctrl+C ends it. `-p` keeps it from reading the file that `ENV` names.
 */
const TO_LAUNCHER = String.raw`exec /bin/sh -c 'exec /bin/sh ${"$"}{BASH_VERSION:+-i -p} -c "eval \"\$MOORAGE_LAUNCH\""'`;
const CLAIM = `/bin/sh -c 'eval "$MOORAGE_CLAIM"'`;
const IS_PAUSED = `[ "$(command tmux display-message -p '#{${PAUSED_OPTION}}')" ]`;
/** zsh would stop all of an `eval` along with a job in it. A shell prints a job's text, so that is only a name. */
const RUN_JOB = "(moorage_job); moorage_after $?";
const TO_SHELL = 'exec "$SHELL" -l';

export const isLauncher = (argv: string[]): boolean => argv.at(-1)?.includes('"$MOORAGE_') ?? false;

/** The line that makes a shell of that name run the launch, whether it is given with `-c` or typed at its prompt. */
export function launchLine(shell: string): string {
  if (shell === "bash" || shell === "zsh") return `eval "$MOORAGE_IN_POSIX"; ${RUN_JOB}`;
  return shell === "fish" ? 'eval "$MOORAGE_IN_FISH"' : TO_LAUNCHER;
}

/**
 * Prepares for `RUN_JOB`, which runs a job so that Ctrl+C and Ctrl+Z cost neither the session nor the job, and then is a shell again.
 * An agent that fails soon after it was resumed leaves a dead pane instead, with its last words.
 * `moorage_attend` calls itself, because bash leaves every loop that it is in when a job stops.
 */
function attended(job: string, lives: string, resuming: boolean): string {
  const { otherProvider, sealed, notFound, failed } = NOT_RESUMED;
  const judge = `[ $(($(command date +%s) - moorage_began)) -gt 60 ] || case $moorage_status in
  ${otherProvider}|${sealed}) exit $moorage_status;; 126|127) exit ${notFound};; 0) ;; *) [ $moorage_status -gt 127 ] || exit ${failed};;
esac`;
  return `moorage_job() {
${job}
}
moorage_attend() {
  while ${lives} && ${IS_PAUSED}; do command sleep 1; done
  if ${lives}; then fg >/dev/null; moorage_status=$?; moorage_attend; fi
}
moorage_after() {
  moorage_status=$1; moorage_attend
  ${resuming ? judge : ""}
  ${TO_SHELL}
}
set -m; trap : INT; moorage_began=$(command date +%s)`;
}

/** What a shell does before each prompt is how direnv, mise and their like set up a folder. */
const PROMPT_HOOKS = `if [ "\${ZSH_VERSION-}" ]; then
  for moorage_hook in precmd \${precmd_functions[@]-}; do ! typeset -f "$moorage_hook" || "$moorage_hook"; done
else
  for moorage_hook in "\${PROMPT_COMMAND[@]-}"; do eval "$moorage_hook"; done
fi </dev/null >/dev/null`;

const fishQuote = (...words: string[]) =>
  words.map((word) => `'${word.replace(/['\\]/g, "\\$&")}'`).join(" ");

/** A name that a shell could know as an alias or a function, which it finds only unquoted. */
const nameOf = ({ words: [first = ""], asTyped }: Command) =>
  asTyped && /^\w[\w.-]*$/.test(first) ? first : null;

function inPosix(command: Command, carriers: string, setup: string): string {
  const name = nameOf(command);
  const exports = Object.entries(command.variables)
    .map((pair) => `export ${quote(pair.join("="))}\n`)
    .join("");
  const line = quote(`${name} ${quote(...command.words.slice(1))}`);
  const typed = `if alias ${name} >/dev/null 2>&1 || typeset -f ${name} >/dev/null; then
${CLAIM} || ${TO_SHELL}; unset ${carriers}
${attended(`${exports}${setup}\neval ${line}`, '[ "$(jobs -s)" ]', command.resuming)}
else ${TO_LAUNCHER}; fi`;
  return `set +eu; builtin cd -- "$MOORAGE_FOLDER"\n${PROMPT_HOOKS}\n${name ? typed : TO_LAUNCHER}`;
}

function inFish(command: Command, carriers: string): string {
  const name = nameOf(command);
  const exports = Object.entries(command.variables).map((pair) => `set -gx ${fishQuote(...pair)}\n`);
  const typed = `if functions -q ${name}
${CLAIM}; or ${TO_SHELL}
for moorage_name in ${carriers}; set -e $moorage_name; end
${exports.join("")}status job-control full; function moorage_go_on --on-signal INT; end
${name} ${fishQuote(...command.words.slice(1))}
while jobs | string match -q '*stopped*'; fg; end
${TO_SHELL}
end`;
  return `builtin cd "$MOORAGE_FOLDER"; emit fish_prompt >/dev/null\n${name ? typed : ""}\n${TO_LAUNCHER}`;
}

/**
 * The variables in which a command travels, so that no shell parses it by other rules than it was quoted by.
 * `MOORAGE_CLAIM` is the pane's to set: it fails once the command has been started.
 */
export function carriersOf(command: Command, folder: string, setup: string) {
  const exports = exportsOf(command.variables);
  const job = `set -- ${quote(...command.words)}\n${command.prepare}\n${exports}${setup}\nexec "$@"`;
  const code = `${BECOME}\ncd -- ${quote(folder)}\n${attended(job, "kill -0 %1 2>/dev/null", command.resuming)}\n${RUN_JOB}`;
  const parts = (code.match(new RegExp(`[^]{1,${PART_LENGTH}}`, "gu")) ?? []).map(
    (part, index) => [`MOORAGE_PART_${index}`, part] as const,
  );
  // A wake has another environment to look in.
  const { PATH } = command.variables;
  const look = `${exportsOf(PATH ? { PATH } : {})}cd -- ${quote(folder)}; command -v ${quote(command.words[0] ?? "")} >/dev/null`;
  const outcome = command.resuming ? "" : `MOORAGE_OUTCOME=$(${look} || echo 2)`;
  const carriers = [CARRIERS, ...parts.map(([name]) => name)].join(" ");
  return {
    ...Object.fromEntries(parts),
    MOORAGE_FOLDER: folder,
    MOORAGE_IN_POSIX: inPosix(command, carriers, setup),
    MOORAGE_IN_FISH: inFish(command, carriers),
    MOORAGE_LAUNCH: `moorage_code="${parts.map(([name]) => `$${name}`).join("")}"
${outcome} ${CLAIM} || moorage_code=${quote(TO_SHELL)}; unset ${carriers}; eval "$moorage_code"`,
  };
}
