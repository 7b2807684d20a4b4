import type { Command } from "commander";
import type { ChangedFile } from "../../protocol/changes.ts";
import { plural } from "../../protocol/format.ts";
import type { OutputOf } from "../../protocol/operations.ts";
import { sizeOf, whyUndrawn } from "../../protocol/task-text.ts";
import { findSession, onOneSession, type Target } from "../arguments.ts";
import { linesOf, respond, wantsJson } from "../output.ts";
import { type Call, withSupervisor } from "../supervisor.ts";
import { type Column, table } from "../table.ts";

const FILES_AT_ONCE = 50;
const MOST_PRINTED = 1000;

const COLUMNS: Column<ChangedFile>[] = [
  { heading: "ADDED", cell: ({ added }) => String(added ?? "-"), right: true },
  { heading: "REMOVED", cell: ({ removed }) => String(removed ?? "-"), right: true },
  { heading: "FILE", cell: ({ path, oldPath }) => (oldPath ? `${oldPath} -> ${path}` : path) },
];

const notShown = ({ path }: ChangedFile, why: string) => `${path} is not shown. ${why}`;

async function patchLines(call: Call, machine: string, { folder, from, files }: OutputOf<"changes.list">) {
  async function read(some: ChangedFile[]): Promise<string[]> {
    const paths = some.flatMap(({ path, oldPath }) => (oldPath ? [oldPath, path] : path));
    const { patch } = await call("changes.patch", { machine, folder, from, paths });
    if (patch !== null) return linesOf(patch.replace(/\n$/, ""));
    if (some.length === 1) return some.map((file) => notShown(file, "Its diff is too large."));
    return (await Promise.all(some.map((file) => read([file])))).flat();
  }
  const drawn = files.filter((file) => !whyUndrawn(file));
  const pieces = [files.flatMap((file) => (whyUndrawn(file) ? notShown(file, whyUndrawn(file) ?? "") : []))];
  for (let at = 0; at < Math.min(drawn.length, MOST_PRINTED); at += FILES_AT_ONCE)
    pieces.push(await read(drawn.slice(at, at + FILES_AT_ONCE)));
  if (drawn.length > MOST_PRINTED)
    pieces.push([`The other ${drawn.length - MOST_PRINTED} files are only named.`]);
  return pieces.flat();
}

export function diff(program: Command): void {
  onOneSession(program.command("diff"))
    .description("show all that a task has changed against its base; this wakes nothing")
    .option("--stat", "only the list of files")
    .action(async (name: string, options: Target & { stat?: boolean }, command) => {
      const { changes, patch } = await withSupervisor("read", async (call) => {
        const { session, nodeId } = await findSession(call, name, options);
        if (!nodeId) throw new Error(`${session.name} has no node, so it has no base to be compared with.`);
        const changes = await call("changes.list", { nodeId });
        const isWanted = !options.stat && !wantsJson(command);
        return { changes, patch: isWanted ? await patchLines(call, session.machine, changes) : [] };
      });
      const { files, added, removed } = sizeOf(changes.files);
      const size = files > 0 ? `${plural(files, "file")}, +${added} -${removed}` : "no changes";
      const heading = `${changes.branch ?? "A detached HEAD"} against ${changes.base}: ${size}`;
      respond(command, changes, [
        heading,
        ...table(changes.files, COLUMNS),
        ...(patch.length > 0 ? [""] : []),
        ...patch,
      ]);
    });
}
