import { basename } from "node:path";
import { parse } from "shell-quote";
import { executableOf, isShell, wordsOf } from "../../accounting/programs.ts";
import type { OutsideTree } from "./trees.ts";

const SEPARATORS = [";", "&", "&&", "||", ";;"];
/** What only keeps a terminal open. */
const STAYS_OPEN = /^(exec )?(\$SHELL|(\S*\/)?\w*sh|read)( -[li]+)*$/;

/** Whether a line of shell code does no more, once that command has ended, and has left nothing running beside it. */
function endsWith(code: string, commands: string[]): boolean {
  const tokens = parse(code.trim().replaceAll("\n", " ; "), (name) => `$${name}`).map((token) =>
    typeof token === "string" ? token : "op" in token ? token.op : "",
  );
  const at = tokens.findIndex((word) => commands.includes(basename(word)));
  const [, ...later] = tokens
    .slice(at)
    .map((word) => (SEPARATORS.includes(word) ? "\0" : word))
    .join(" ")
    .split("\0");
  const isHarmless = (command: string) => !command.trim() || STAYS_OPEN.test(command.trim());
  return at >= 0 && !tokens.includes("&") && later.every(isHarmless);
}

/** The shell whose `-c` would go on to something else as soon as this agent ends, such as removing its folder. */
export function shellWithSequel({ agent, row, ancestors }: OutsideTree): string | null {
  const shell = ancestors.find((each) => {
    const words = wordsOf(each);
    const at = words.findIndex((word) => /^-[a-z]*c$/.test(word));
    // One that is further out has only opened the shell that it was typed into.
    const isAround = each === ancestors[0] || each.groupId === row.groupId;
    return (
      isAround &&
      isShell(each) &&
      at > 0 &&
      !endsWith(
        words[at + 1] ?? "",
        agent.commands.map((path) => basename(path)),
      )
    );
  });
  return shell ? `${executableOf(shell)} (pid ${shell.pid})` : null;
}
