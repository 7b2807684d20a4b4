import type { Command } from "commander";
import { nameOf, takeoverTerms } from "../../protocol/format.ts";
import { ask } from "../ask.ts";
import { respond } from "../output.ts";
import { withSupervisor } from "../supervisor.ts";
import { table } from "../table.ts";

const readProfiles = () => withSupervisor("read", (call) => call("profile.list", {}));

async function list(command: Command): Promise<void> {
  const { own, others } = await readProfiles();
  const profiles = [own, ...others];
  const lines = table(profiles, [
    { heading: "KEY", cell: ({ key }) => key },
    { heading: "MACHINE", cell: (each) => `${nameOf(each)}${each === own ? " (this one)" : ""}` },
    { heading: "NODES", cell: ({ nodes }) => String(nodes ?? "?"), right: true },
    { heading: "FOLDER", cell: ({ folder }) => folder },
  ]);
  respond(command, { own, others }, lines);
}

async function take(wanted: string, { yes }: { yes?: boolean }, command: Command): Promise<void> {
  const { others } = await readProfiles();
  const [other, another] = others.filter(({ key, host }) => key === wanted || host === wanted);
  if (!other)
    throw new Error(`No other machine's profile is named ${wanted}. "moorage profiles" lists them.`);
  if (another) throw new Error(`Several profiles are named ${wanted}. Give a key from "moorage profiles".`);
  if (!yes && !process.stdin.isTTY)
    throw new Error("Nothing was taken over: there is no terminal to ask on. Pass --yes to go ahead.");
  const facts = [`The profile of ${nameOf(other)} is in ${other.folder}. ${takeoverTerms(other)}`];
  if (!yes && !(await ask(facts, "Take it over?"))) throw new Error("Nothing was taken over.");
  const reply = await withSupervisor("write", (call) => call("profile.take", { key: other.key }));
  respond(command, reply, [reply.outcome]);
}

export function profiles(program: Command): void {
  program
    .command("profiles")
    .description("list the profiles of the machines that share this home folder")
    .action((_options, command) => list(command))
    .command("take")
    .description("move another machine's projects and nodes into this machine's profile")
    .argument("<profile>", "its key, or its machine's name")
    .option("-y, --yes", "do not ask")
    .action(take);
}
