import { type Command, Option } from "commander";
import type { Relay } from "../../protocol/relays.ts";
import { answerQuestions } from "../ask.ts";
import { respond } from "../output.ts";
import { socketHere, withSupervisor } from "../supervisor.ts";
import { type Column, table } from "../table.ts";

type Scope = { view?: boolean; project?: string; guest?: string; key?: string };

/** A guest that has stopped reading must not keep this process. */
const FAREWELL_MS = 5000;

export const PROJECT_NEEDS_VIEW =
  "error: --project needs --view. Whoever can type has a shell, and a shell reaches every project.";

async function serve({ view = false, project, guest: name, key }: Scope, command: Command): Promise<void> {
  if (project !== undefined && !view) command.error(PROJECT_NEEDS_VIEW);
  const { serveRelay } = await import("../../core/supervisor/relay/serve.ts");
  const from = process.env.SSH_CONNECTION?.split(" ")[0] || undefined;
  const pass = { pid: process.pid, view, project, name, key, from };
  await serveRelay(process.stdin, process.stdout, pass, socketHere);
  setTimeout(() => process.exit(), FAREWELL_MS).unref();
}

const COLUMNS: Column<Relay>[] = [
  { heading: "RELAY", cell: ({ destination }) => destination },
  { heading: "MACHINE", cell: ({ label }) => label },
  { heading: "PROJECTS", cell: ({ projects }) => projects.map(({ name }) => name).join(", ") || "-" },
  { heading: "LINK", cell: ({ link }) => link },
];

async function manage({ add, forget }: { add?: string; forget?: string }, command: Command): Promise<void> {
  if (add !== undefined) {
    const { access } = await withSupervisor("write", (call, client) => {
      answerQuestions(client);
      return call("relay.add", { destination: add });
    });
    const only = access === "full" ? "" : ", to be watched only";
    respond(command, { destination: add, access }, [
      `The projects of ${add} are tabs in every window${only}.`,
    ]);
  } else if (forget !== undefined) {
    await withSupervisor("write", (call) => call("relay.forget", { destination: forget }));
    respond(command, { destination: forget }, [`Forgot ${forget}. Nothing there was ended.`]);
  } else {
    const { relays } = await withSupervisor("read", (call) => call("relay.list", {}));
    respond(command, { relays }, table(relays, COLUMNS, ["No relay has been added."]));
  }
}

export function relay(program: Command): void {
  program
    .command("relay")
    .description("carry another computer's Moorage to this one, on standard input and output; ssh runs it")
    .option("--view", "it may only watch")
    .option("--project <id>", "with --view, only that project")
    .option("--guest <name>", "what it is called here")
    .option("--key <fingerprint>", "what it is cut off by")
    .action(serve);
  program
    .command("relays")
    .description("list the other Moorages whose projects are tabs here, add one, or forget one")
    .addOption(new Option("--add <dest>", "an alias, user@host or ssh://user@host:port").conflicts("forget"))
    .option("--forget <dest>", "take its tabs away, which ends nothing")
    .action(manage);
}
