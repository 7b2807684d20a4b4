import { createReadStream, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import { text as textOf } from "node:stream/consumers";
import { type Command, Option } from "commander";
import { openHome } from "../../core/store/profile-files.ts";
import { ownCommand } from "../../core/supervisor/service.ts";
import { quote } from "../../core/support/programs.ts";
import type { Guests } from "../../protocol/relays.ts";
import { attempt, reasonOf } from "../../protocol/reply.ts";
import type { Project } from "../../protocol/workspace.ts";
import { withRelay } from "../arguments.ts";
import { printLines, respond, wantsJson } from "../output.ts";
import { type PublicKey, parsePublicKey } from "../public-key.ts";
import { withSupervisor } from "../supervisor.ts";
import { type Column, table } from "../table.ts";
import { PROJECT_NEEDS_VIEW } from "./relay.ts";

type Options = { key: string; view?: boolean; project?: string };

/** sshd takes no longer key. */
const KEY_FILE_BYTES = 16 * 1024;

const folded = (name: string) => name.trim().normalize().toLowerCase();

async function readKey(file: string): Promise<PublicKey> {
  const text = await textOf(createReadStream(file, { end: KEY_FILE_BYTES })).catch((error) => {
    throw new Error(`${file} could not be read: ${reasonOf(error)}`);
  });
  return parsePublicKey(text, file);
}

function projectNamed(projects: Project[], wanted: string): Project {
  const exact = projects.filter(({ id, name }) => id === wanted || name === wanted);
  const found = exact.length > 0 ? exact : projects.filter(({ name }) => folded(name) === folded(wanted));
  const [only, another] = found;
  if (!only)
    throw new Error(
      `There is no project ${wanted}. There are: ${projects.map(({ name }) => name).join(", ") || "none"}.`,
    );
  if (another)
    throw new Error(
      `Several projects are named ${wanted}. Give the id of one: ${found.map(({ id, folder }) => `${id} (${folder})`).join(", ")}.`,
    );
  return only;
}

/** By full paths, since sshd runs it with hardly any `PATH`. The project goes by its id, which no rename or namesake changes. */
function forcedCommand(
  { fingerprint }: PublicKey,
  name: string,
  view: boolean,
  project: Project | null,
): string {
  const { MOORAGE_HOME, XDG_DATA_HOME } = process.env;
  const variables = [
    ...(MOORAGE_HOME || XDG_DATA_HOME ? [`MOORAGE_HOME=${openHome(process.env)}`] : []),
    ...(process.versions.electron ? ["ELECTRON_RUN_AS_NODE=1"] : []),
  ];
  const words = [
    ...(variables.length > 0 ? ["/usr/bin/env", ...variables] : []),
    ...[...ownCommand(), "relay"],
    ...(view ? ["--view"] : []),
    ...(project ? ["--project", project.id] : []),
    ...["--guest", name, "--key", fingerprint],
  ];
  const odd = words.find((word) => /[\p{Cc}"\\]/u.test(word));
  if (odd)
    throw new Error(
      `${odd} holds a quote, a backslash or a control character, and cannot stand in authorized_keys.`,
    );
  return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : quote(word))).join(" ");
}

/** sshd takes the first line that has a key, so an older one would go on deciding what it may do. */
async function whyShadowed({ blob }: PublicKey): Promise<string[]> {
  const path = join(homedir(), ".ssh/authorized_keys");
  const read = await attempt(() => ({ lines: readFileSync(path, "utf8").split("\n") }));
  const index = read.ok
    ? read.lines.findIndex((line) => line.includes(blob) && !line.trim().startsWith("#"))
    : -1;
  return index < 0
    ? []
    : [
        `This key is already on line ${index + 1} of ${path}. Replace that line, or it keeps all that it may do now.`,
      ];
}

function describeScope(name: string, view: boolean, project: Project | null): string {
  if (!view)
    return `${name} will be able to type. Whoever can type has a shell: they can read, change and delete all that this account can. To let them only watch, add --view.`;
  return project
    ? `${name} will be able to watch the project ${project.name}: its terminals, prompts and replies, with any secret that shows in them.`
    : `${name} will be able to watch every project, with any secret that shows in a terminal, and this machine's memory and log.`;
}

async function printLine(
  { key: file, view = false, project: wanted }: Options,
  command: Command,
): Promise<void> {
  if (wanted !== undefined && !view) command.error(PROJECT_NEEDS_VIEW);
  const key = await readKey(file);
  const [{ projects }, { cutOff }] = await withSupervisor("read", (call) =>
    Promise.all([call("project.list", {}), call("guest.list", {})]),
  );
  const project = wanted === undefined ? null : projectNamed(projects, wanted);
  const plain = (text: string) =>
    text
      .replace(/[^\p{L}\p{N}@._-]+/gu, "-")
      .replace(/^-+|-+$/g, "")
      .slice(0, 60);
  const name = plain(key.comment) || plain(basename(file, ".pub")) || "guest";
  const line = `restrict,command="${forcedCommand(key, name, view, project)}" ${key.type} ${key.blob} ${name}`;
  const scope = describeScope(name, view, project);
  const barred = cutOff.some((each) => each.key === key.fingerprint)
    ? [`This key is cut off. "moorage guests --admit ${key.fingerprint}" lets it back in.`]
    : [];
  const warnings = [...(await whyShadowed(key)), ...barred];
  if (!wantsJson(command))
    printLines(
      [scope, "Add this line to ~/.ssh/authorized_keys. Removing it ends the sharing."],
      process.stderr,
    );
  respond(command, { line, name, key: key.fingerprint, scope, warnings }, [line], warnings);
}

type Row = { name: string; key: string | null; from: string | null; may: string; since: number };

const COLUMNS: Column<Row>[] = [
  { heading: "GUEST", cell: ({ name }) => name },
  { heading: "MAY", cell: ({ may }) => may },
  { heading: "FROM", cell: ({ from }) => from ?? "-" },
  { heading: "SINCE", cell: ({ since }) => new Date(since).toLocaleString("sv") },
  { heading: "KEY", cell: ({ key }) => key ?? "-" },
];

const rowsOf = ({ connected, cutOff }: Guests): Row[] => [
  ...connected.map(({ access, project, ...guest }) => ({
    ...guest,
    may: {
      full: "type, and so has a shell",
      view: "watch every project",
      project: `watch ${project ?? "a deleted project"}`,
    }[access],
  })),
  ...cutOff.map(({ at, ...guest }) => ({ ...guest, from: null, may: "nothing: cut off", since: at })),
];

/** A fingerprint names a key whether it is connected or not. */
function keyOf(wanted: string, among: Pick<Row, "name" | "key">[], nobody: string): string {
  if (/^SHA256:[A-Za-z0-9+/]{43}$/.test(wanted.trim())) return wanted.trim();
  const [only, another] = new Set(
    among.flatMap(({ name, key }) => (key && folded(name) === folded(wanted) ? key : [])),
  );
  if (!only) throw new Error(nobody);
  if (another)
    throw new Error(
      `Several keys are named ${wanted}. Give the fingerprint of one, as "moorage guests" lists it.`,
    );
  return only;
}

async function manageGuests(
  { cutOff, admit }: { cutOff?: string; admit?: string },
  command: Command,
): Promise<void> {
  const guests = await withSupervisor("read", (call) => call("guest.list", {}));
  if (cutOff !== undefined) {
    const nobody = `No shared key named ${cutOff} is connected. Give its fingerprint, which is in its line of authorized_keys.`;
    const key = keyOf(cutOff, [...guests.connected, ...guests.cutOff], nobody);
    await withSupervisor("write", (call) => call("guest.cutOff", { key }));
    const hadShell = guests.connected.some((guest) => guest.key === key && guest.access === "full");
    const warnings = hadShell
      ? ["It could type, so it had a shell, and may have left itself another way in."]
      : [];
    if (![...guests.connected, ...guests.cutOff].some((guest) => guest.key === key))
      warnings.push("No key with that fingerprint is connected now. If one was meant to be, check it.");
    const outcome = `Cut off ${cutOff}, until it is let back in. To end the sharing, remove its line from ~/.ssh/authorized_keys.`;
    respond(command, { key, warnings }, [outcome], warnings);
  } else if (admit !== undefined) {
    const key = keyOf(admit, guests.cutOff, `No key named ${admit} is cut off.`);
    await withSupervisor("write", (call) => call("guest.admit", { key }));
    respond(command, { key }, [`${admit} may connect again.`]);
  } else respond(command, guests, table(rowsOf(guests), COLUMNS, ["Nobody is connected through a relay."]));
}

export function share(program: Command): void {
  program
    .command("share")
    .description("print a line for authorized_keys that lets a key open this Moorage as a relay")
    .requiredOption("--key <file>", "the public key of whom it is shared with")
    .option("--view", "let them only watch; without it they can type, and so have a shell")
    .option("--project <name>", "with --view, only that project")
    .action(printLine);
  withRelay(program.command("guests"))
    .description("list who is connected through a relay, cut a shared key off, or let it back in")
    .addOption(
      new Option("--cut-off <name>", "close its connections now, and refuse it from now on").conflicts(
        "admit",
      ),
    )
    .option("--admit <name>", "let it connect again")
    .action(manageGuests);
}
