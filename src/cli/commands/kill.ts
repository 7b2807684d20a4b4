import { type Command, Option } from "commander";
import { indexBy } from "../../protocol/collections.ts";
import { withDescendants } from "../../protocol/family.ts";
import { formatBytes, plural } from "../../protocol/format.ts";
import { mergeReceipts } from "../../protocol/receipts.ts";
import { attempt, reasonOf } from "../../protocol/reply.ts";
import type { Process, Receipt, Session } from "../../protocol/sessions.ts";
import type { Removal } from "../../protocol/worktrees.ts";
import { findMachine, findSessions, onOneSession, processId, type Target } from "../arguments.ts";
import { confirm } from "../ask.ts";
import { bytesOrUnknown, describeReceipt, mention, respond } from "../output.ts";
import { outliveTerminal } from "../signals.ts";
import { type Call, withSupervisor } from "../supervisor.ts";
import { strayTable } from "../table.ts";
import { describeRemoval, removeWorktree } from "../worktree-removal.ts";

type Options = Target & { strays?: boolean; spare?: number[]; removeWorktree?: boolean };

const CLAIMS = {
  node: "Its node goes with it.",
  orphan: "It has no node.",
  "other-app": "It belongs to another app or profile.",
  unknown: "It may belong to another app.",
};

/** Throws for a pid that is not among them: a slip there would end the very process that was to be kept. */
function toSpare<Item extends Process>(processes: Item[], { spare = [] }: Options, among: string): Item[] {
  const unknown = spare.find((pid) => !processes.some((process) => process.pid === pid));
  if (unknown) throw new Error(`Nothing was ended: ${unknown} is not ${among}.`);
  return [
    ...withDescendants(
      processes,
      processes.filter(({ pid }) => spare.includes(pid)),
    ),
  ];
}

function consequences(session: Session, spared: Process[]): string[] {
  const { claim, memoryBytes, childCount, ports, processes, sharedServices, agent, turn } = session;
  const holds = memoryBytes === null ? "could not be measured" : `holds ${formatBytes(memoryBytes)}`;
  const children = childCount ? `, with ${plural(childCount, "child process", "child processes")}` : "";
  return [
    `${mention(session)} ${holds}${children}. ${CLAIMS[claim]}`,
    ...(agent ? [`${agent.label} is in it, and its turn is ${turn}.`] : []),
    ...(ports?.length ? [`It listens on ${ports.join(", ")}.`] : []),
    ...(processes ?? []).map((process) => {
      const { pid, command, memoryBytes, leftTree, doubt } = process;
      const verb = spared.includes(process) || doubt ? "leaves" : leftTree ? "also ends" : "ends";
      return `  ${verb} ${pid} (${bytesOrUnknown(memoryBytes)}): ${command}${doubt ? `. ${doubt}` : ""}`;
    }),
    ...sharedServices.map(({ pid, kind, command }) => `  leaves ${pid} (${kind}): ${command}`),
  ];
}

function nothingEnded(error: unknown): never {
  throw new Error(`Nothing was ended. ${reasonOf(error)}`);
}

/** The supervisor that was asked before the question may have gone since. */
const reconnect = (call: Call, options: Options) => findMachine(call, options).catch(nothingEnded);

/** `worktrees` are the folders of those that they were in, if those are to go too. */
async function killSessions(names: string[], options: Options) {
  const { yes } = options;
  const { sessions, mentions, live, worktrees } = await withSupervisor("read", async (call) => {
    const found = await findSessions(call, names, options).catch(nothingEnded);
    const distinct = [...indexBy(found, ({ session }) => session.run).values()];
    const sessions = distinct.map(({ session }) => session);
    const mentions = distinct.map(({ session, title }) => mention({ name: session.name, title }));
    const preview = yes && !options.spare ? null : await call("session.preview", { sessions });
    const worktrees = options.removeWorktree ? found.flatMap(({ worktree }) => worktree ?? []) : [];
    return { sessions, mentions, live: preview?.sessions ?? [], worktrees: [...new Set(worktrees)] };
  });
  const services = new Set(live.flatMap(({ sharedServices }) => sharedServices.map(({ pid }) => pid)));
  const members = { spare: options.spare?.filter((pid) => !services.has(pid)) };
  const spare = toSpare(
    live.flatMap(({ processes }) => processes ?? []),
    members,
    `a process of ${names.join(", ")}`,
  );
  await confirm(
    [
      ...sessions.flatMap(({ run }, index) => {
        const session = live.find(({ ref }) => ref.run === run);
        return session
          ? consequences(session, spare)
          : `${mentions[index]} is asleep. Its node goes, with its saved screen.`;
      }),
      ...worktrees.map((folder) => `The worktree ${folder} goes too, unless something would be lost.`),
    ],
    sessions.length === 1 ? "End it?" : "End them?",
    yes,
  );
  outliveTerminal();
  const replies = await withSupervisor("write", async (call) => {
    await reconnect(call, options);
    return Promise.all(sessions.map((session) => attempt(() => call("session.end", { session, spare }))));
  });
  const outcomes = replies.map((reply, index) => {
    const name = mentions[index];
    if (!reply.ok) return [sessions.length > 1 ? `${name}: ${reply.reason}` : reply.reason];
    return describeReceipt(`${reply.ended.length === 0 ? "Removed the node" : "Ended"} ${name}`, reply);
  });
  const receipts = replies.filter((reply) => reply.ok);
  if (receipts.length < replies.length) throw new Error(outcomes.flat().join("\n"));
  return { receipt: mergeReceipts(receipts), lines: outcomes.flat(), worktrees };
}

/** The sessions have gone by now, so a worktree that stays is told of as a process that survives is. */
async function removeWorktrees(folders: string[], options: Options) {
  const [worktrees, warnings]: [Removal[], string[]] = [[], []];
  if (folders.length === 0) warnings.push("No worktree was removed: it was in none that Moorage has made.");
  for (const folder of folders) {
    const reply = await attempt(() => removeWorktree(folder, options));
    if (reply.ok) worktrees.push(reply);
    if (!reply.ok) warnings.push(`The worktree ${folder} may still be there. ${reply.reason}`);
    else if (!reply.removed) warnings.push(describeRemoval(reply));
  }
  return { worktrees, warnings };
}

/** `which` is a pid, or the name of the session that they came from. Without it, all of this profile's are meant. */
async function killStrays(which: string | undefined, options: Options): Promise<Receipt> {
  const { machine, sweep } = await withSupervisor("read", async (call) => {
    const machine = await findMachine(call, options).catch(nothingEnded);
    return { machine, sweep: await call("machine.sweep", { machine }) };
  });
  if (!sweep.strays)
    throw new Error(`Nothing was ended: strays could not be told from members. ${sweep.warnings.join(" ")}`);
  const all = [...sweep.strays, ...sweep.services];
  const byPid = all.filter(({ pid }) => String(pid) === which?.trim());
  const named = byPid.length > 0 ? byPid : all.filter(({ session }) => session === which?.trim());
  if (which !== undefined && named.length === 0)
    throw new Error(`Nothing was ended: no stray has the pid ${which}, or came from a session of that name.`);

  const spared = toSpare(all, options, "a stray");
  const meant = which === undefined ? all.filter(({ doubt }) => !doubt) : [...withDescendants(all, named)];
  const processes = meant.filter((stray) => !spared.includes(stray));
  const survivors = (which === undefined ? sweep.strays : meant)
    .filter((stray) => !processes.includes(stray))
    .map(({ pid, command, doubt }) => {
      const why = spared.some((each) => each.pid === pid)
        ? "You chose to keep it."
        : `${doubt} It goes only when it is named.`;
      return { pid, command, why };
    });
  if (processes.length === 0) return { ...mergeReceipts([]), survivors };
  const doubts = new Set(processes.flatMap(({ doubt }) => doubt ?? []));
  await confirm(
    [...strayTable(processes), ...doubts],
    `End ${plural(processes.length, "stray")}?`,
    options.yes,
  );
  const receipt = await withSupervisor("write", async (call) => {
    await reconnect(call, options);
    return call("process.end", {
      machine,
      kind: "strays",
      processes,
      spare: spared,
      named: which !== undefined,
    });
  });
  return { ...receipt, survivors: [...receipt.survivors, ...survivors] };
}

export function kill(program: Command): void {
  onOneSession(program.command("kill"), "[name...]")
    .description("end sessions with their processes and their nodes, or end all strays")
    .addOption(
      new Option(
        "--strays",
        "end what outlived a session of this profile; or, with a name or a pid, only those strays",
      ).conflicts("socket"),
    )
    .option(
      "--spare <pid>",
      "leave that process running, with all below it; may be repeated",
      (text, earlier: number[] = []) => [...earlier, ...text.split(",").map(processId)],
    )
    .option("-y, --yes", "do not ask")
    .addOption(
      new Option(
        "--remove-worktree",
        "also remove its worktree, unless that is in use or something would be lost",
      ).conflicts("strays"),
    )
    .action(async (names: string[], options: Options, command: Command) => {
      if (options.strays ? names.length > 1 : names.length === 0)
        command.error("error: give either the names of sessions, or --strays with at most one name or pid");
      if (options.strays) {
        const receipt = await killStrays(names[0], options);
        return respond(command, receipt, describeReceipt("Ended strays", receipt), receipt.warnings);
      }
      const { receipt, lines, worktrees: folders } = await killSessions(names, options);
      const removal = options.removeWorktree ? await removeWorktrees(folders, options) : null;
      const warnings = [...receipt.warnings, ...(removal?.warnings ?? [])];
      const removed = removal?.worktrees.filter(({ removed }) => removed).map(describeRemoval) ?? [];
      respond(command, { ...receipt, ...removal, warnings }, [...lines, ...removed], warnings);
    });
}
