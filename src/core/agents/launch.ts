import { readdirSync, readFileSync, statSync } from "node:fs";
import { join, posix } from "node:path";
import type { Machine } from "../machine/machine.ts";
import type { Resumption } from "../store/resumption.ts";
import { packageFile } from "../support/files.ts";
import { quote, runScript } from "../support/programs.ts";
import type { Agent } from "./agent.ts";

/** Copies our hooks to a private folder on a machine, where they outlive this installation. Returns its path. */
export async function installKit(machine: Machine, folderInShell: string): Promise<string> {
  const source = packageFile("resources/kit");
  const files = readdirSync(source, { recursive: true, encoding: "utf8" }).filter((file) =>
    statSync(join(source, file)).isFile(),
  );
  const writes = files.map(
    (file) =>
      `mkdir -p ${quote(posix.dirname(file))} && printf %s ${quote(readFileSync(join(source, file), "utf8"))} >.$$ && mv .$$ ${quote(file)}`,
  );
  const script = ["umask 077", `mkdir -p ${folderInShell}`, `cd ${folderInShell}`, ...writes, "pwd -P"].join(
    " &&\n",
  );
  return (await runScript(machine, script)).replace(/\n$/, "");
}

/** The command that starts an agent so that its conversation can be known. No file of the user's is changed. */
export function agentCommand(
  agent: Agent,
  start: Omit<Resumption, "agent" | "folder" | "home">,
  kit: string,
): string[] {
  const { launcher, flags, variables, conversation } = start;
  const launch = agent.integration?.launch(flags, conversation, kit) ?? { args: flags };
  const assignments = Object.entries({ ...variables, ...launch.variables }).map((pair) => pair.join("="));
  return [
    ...(assignments.length > 0 ? ["env", ...assignments] : []),
    ...(launch.setup ? ["/bin/sh", "-c", `${launch.setup}; exec "$@"`, "moorage"] : []),
    ...launcher,
    ...launch.args,
  ];
}
