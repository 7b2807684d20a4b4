import { Argument, type Command } from "commander";
import { printable } from "../output.ts";
import { suggest } from "../suggestions.ts";

/** Each asks `moorage suggest` at every tab, so that it stays right through upgrades. No suggestion is ever evaluated. */
const SCRIPTS = {
  bash: String.raw`_moorage() {
  local word hint begun=$2
  COMPREPLY=()
  while IFS=$'\t' read -r word hint; do
    printf -v word %q "$word"
    if [[ $word == "$begun"* ]]; then COMPREPLY+=("$word"); fi
  done < <(command moorage suggest -- "$begun" "${"$"}{COMP_WORDS[@]:1:COMP_CWORD-1}" 2>/dev/null)
}
complete -o default -F _moorage moorage`,
  zsh: String.raw`_moorage() {
  local word hint
  local -a found
  command moorage suggest -- "$PREFIX" "${"$"}{(@)words[2,CURRENT-1]}" 2>/dev/null | while IFS=$'\t' read -r word hint; do
    found+=("${"$"}{${"$"}{word//\\/\\\\}//:/\\:}:$hint")
  done
  if (( $#found )); then _describe moorage found; else _files; fi
}
compdef _moorage moorage`,
  fish: `function __moorage
  set -l begun (commandline -ct)
  command moorage suggest -- "$begun" (commandline -opc)[2..-1] 2>/dev/null | string match '*'; or __fish_complete_path "$begun"
end
complete -c moorage -f -a '(__moorage)'`,
};

export function completion(program: Command): void {
  program
    .command("completion")
    .description("print a script with which your shell completes commands, flags and sessions")
    .addArgument(new Argument("<shell>", "your shell").choices(Object.keys(SCRIPTS)))
    .action((shell: keyof typeof SCRIPTS) => void process.stdout.write(`${SCRIPTS[shell]}\n`));

  program
    .command("suggest <begun> [typed...]", { hidden: true })
    .action(async (begun: string, typed: string[]) => {
      // bash hands over a colon or an equals sign within a word as a word of its own.
      const whole = typed.filter((word, index) => word !== ":" && word !== "=" && typed[index - 1] !== ":");
      for (const { word, hint } of await suggest(program, whole, begun))
        process.stdout.write(`${printable(word)}\t${printable(hint)}\n`);
    });
}
