import { homedir } from "node:os";
import { runScript } from "../../support/programs.ts";
import type { Machine } from "../machine.ts";
import { sshArgv } from "./route.ts";

/** OpenSSH's own limit. */
const MAX_INCLUDE_DEPTH = 16;

/** An unquoted `$1` is globbed by the shell, and with no `IFS` it is not split. */
const READ_MATCHING = `cd ~/.ssh 2>/dev/null; IFS=; for file in $1; do [ ! -f "$file" ] || { cat -- "$file"; echo; }; done`;

export function valuesOf(keyword: "Host" | "Include", config: string): string[] {
  const lines = config.matchAll(new RegExp(`^[ \\t\\ufeff]*${keyword}[ \\t=]+(.*)$`, "gim"));
  return [...lines].flatMap(([, rest = ""]) =>
    [...rest.replace(/(^|\s)#.*/, "").matchAll(/"([^"]+)"|([^\s"]+)/g)].map(
      ([, quoted, bare]) => quoted ?? bare ?? "",
    ),
  );
}

/** The hosts that the user's SSH config names outright. ssh has no way to list them. */
export async function listAliases(machine: Machine, environment: NodeJS.ProcessEnv): Promise<string[]> {
  const aliases = new Set<string>();
  const seen = new Set<string>();
  async function read(pattern: string, depth: number) {
    if (seen.has(pattern) || depth > MAX_INCLUDE_DEPTH) return;
    seen.add(pattern);
    const path = pattern.replace(/^~(?=\/)/, () => environment.HOME ?? homedir());
    const config = await runScript(machine, READ_MATCHING, [path]);
    for (const host of valuesOf("Host", config)) if (!/[*?!]/.test(host)) aliases.add(host);
    for (const included of valuesOf("Include", config)) await read(included, depth + 1);
  }
  await read(sshArgv(environment)[2] ?? "~/.ssh/config", 0);
  return [...aliases];
}
