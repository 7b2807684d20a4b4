import PQueue from "p-queue";
import { indexBy } from "../../../protocol/collections.ts";
import { withDescendants } from "../../../protocol/family.ts";
import { identityKey } from "../../../protocol/identity.ts";
import { reasonOf, unwrap } from "../../../protocol/reply.ts";
import { isShell, programOf } from "../../accounting/programs.ts";
import { findOutside, type OutsideTree } from "../../agents/outside/trees.ts";
import { particularsOf } from "../../agents/particulars.ts";
import { RunningAgent } from "../../agents/running-agent.ts";
import { variablesToRead } from "../../agents/variables.ts";
import { folderHolds } from "../../machine/folders.ts";
import type { Details, Machine } from "../../machine/machine.ts";
import { readOwnership } from "../../machine/ownership.ts";
import type { ProcessRow } from "../../machine/snapshot.ts";
import { isTerminalDevice } from "../../machine/terminal-device.ts";
import { ForeignPane } from "../../machine/tmux/foreign.ts";
import type { InquiryContext } from "../inquiry.ts";
import { CHEAP, type Observation, type Observer, WITH_OUTSIDE } from "../observer.ts";
import type { Transcripts } from "../transcripts.ts";
import { OutsideAgent } from "./outside-agent.ts";

/** One outsider, with all that was read of it. */
export type Surveyed = {
  tree: OutsideTree;
  /** The table that it was found in. */
  table: ProcessRow[];
  folder: string | null;
  /** Null for a daemon, and for a job that is no agent itself. */
  agent: OutsideAgent | null;
  /** The conversations that a daemon has open. */
  held: string[];
  /** It sees other files than we do. */
  isApart: boolean;
  /** Behind its own wrappers, the process that draws. */
  innermost: ProcessRow;
  /** A program below it that is the user's: an editor that was opened for a prompt, or a job of the shell that it replaced. */
  guest: string | null;
  /** Why it could not be studied. */
  failure: string | null;
};

/** `conversations` leaves out their tasks, and their exact memory. */
type Wanted = "all" | "conversations";

const STUDIES_AT_ONCE = 4;

/** A shell that has become the agent, by `exec`, has left it its own jobs for children. */
const isInherited = (child: ProcessRow, agent: ProcessRow): boolean =>
  child.parentPid === agent.pid &&
  child.frontGroupId !== null &&
  (child.groupId !== agent.groupId || child.ignoresInterrupt === true);

/** Reads one machine's outside agents. It keeps nothing, and no timer calls it. */
export class OutsideSurvey {
  readonly #machine: Machine;
  readonly #observer: Observer;
  readonly #transcripts: Transcripts;
  readonly #context: InquiryContext;

  constructor(machine: Machine, observer: Observer, transcripts: Transcripts, context: InquiryContext) {
    this.#machine = machine;
    this.#observer = observer;
    this.#transcripts = transcripts;
    this.#context = context;
  }

  /** Throws unless it is known what the sessions hold, or their agents would seem to be outside. */
  treesIn({ account, listings }: Pick<Observation, "account" | "listings">): OutsideTree[] {
    for (const listing of Object.values(listings)) unwrap(listing);
    return findOutside(this.#context.agents(), unwrap(account));
  }

  /** `observation` must have been read with the outside. */
  async read(wanted: Wanted, observation?: Pick<Observation, "account" | "listings">): Promise<Surveyed[]> {
    const observed =
      observation ??
      (await this.#observer.observe(wanted === "all" ? WITH_OUTSIDE : { ...CHEAP, outside: true }));
    const trees = this.treesIn(observed);
    if (trees.length === 0) return [];
    const [details, { own, apart, privateHome }] = await Promise.all([
      this.#inspect(trees),
      readOwnership(
        this.#machine,
        trees.map(({ row }) => row.pid),
      ),
    ]);
    // Given a home of its own, Moorage keeps to the agents of that home.
    const isOurs = ({ pid, variables }: Details) =>
      own.has(pid) && (privateHome === null || folderHolds(privateHome, variables.HOME ?? ""));
    const all = await Promise.all(
      trees.flatMap((tree) => {
        const detail = details.get(tree.row.pid);
        if (!detail || !isOurs(detail)) return [];
        return this.#meet(tree, detail, details).then(
          (met): Surveyed => ({
            ...met,
            table: unwrap(observed.account).rows,
            isApart: apart.has(detail.pid),
          }),
        );
      }),
    );

    // The paths of one that is apart would lead to another's files here.
    const readable = all.filter(({ agent, isApart }) => agent && !isApart);
    await OutsideAgent.glance(
      this.#machine,
      readable.flatMap(({ agent }) => agent ?? []),
    );
    const studies = readable.map(
      (each) => () =>
        this.#study(each, all, details, wanted).catch((error) => {
          each.failure = reasonOf(error);
        }),
    );
    await new PQueue({ concurrency: STUDIES_AT_ONCE }).addAll(studies);
    return all;
  }

  async #inspect(trees: OutsideTree[]): Promise<Map<number, Details>> {
    const pids = trees.flatMap(({ rows, row }) =>
      rows.flatMap((each) => (each === row || each.frontGroupId !== null ? each.pid : [])),
    );
    return indexBy(
      await this.#machine.inspect(pids, variablesToRead(this.#context.agents())),
      ({ pid }) => pid,
    );
  }

  async #meet(tree: OutsideTree, detail: Details, details: Map<number, Details>) {
    const { found, row, rows, ancestors, kind } = tree;
    const held = (kind === "daemon" && tree.agent.integration?.heldByDaemon?.(detail.openFiles)) || [];
    const met = {
      tree,
      folder: detail.folder,
      agent: null,
      held,
      innermost: row,
      guest: null,
      failure: null,
    };
    if (!found) return met;

    const terminal = row.frontGroupId !== null && isTerminalDevice(detail.input) ? detail.input : null;
    const { socketPath, paneId } = row.markers?.tmux ?? {};
    const pane = terminal && socketPath && paneId ? new ForeignPane(this.#machine, socketPath, paneId) : null;
    // Only a shell keeps `PWD` true.
    const { PWD, ...others } = detail.variables;
    const variables = ancestors.slice(0, 1).some(isShell) ? detail.variables : others;
    const particulars = await particularsOf(
      this.#machine,
      found,
      { ...detail, variables },
      async () => pane?.shellScreen() ?? "",
    );
    const stored = this.#context
      .storedResumptions()
      .find(({ secrets }) => secrets?.process === identityKey(row));
    const readers = rows.filter(({ pid }) => terminal && details.get(pid)?.input === terminal);
    const isPiped = ({ pid }: ProcessRow) => /^(pipe|socket):|^->/.test(details.get(pid)?.input ?? "");
    const guest = [...withDescendants(rows, [row])]
      .filter((each) => !found.family.includes(each))
      .find((each) => readers.includes(each) || (isInherited(each, row) && !isPiped(each)));
    return {
      ...met,
      folder: particulars.place?.folder ?? detail.folder,
      agent: new OutsideAgent(
        new RunningAgent(found, particulars, stored?.conversation ?? null),
        terminal,
        pane,
      ),
      innermost: found.family.findLast((each) => readers.includes(each)) ?? row,
      guest: guest ? `${programOf(guest)} (pid ${guest.pid})` : null,
    };
  }

  async #study(
    subject: Surveyed,
    all: Surveyed[],
    details: Map<number, Details>,
    wanted: Wanted,
  ): Promise<void> {
    const { tree, agent } = subject;
    if (!agent) return;
    const kin = all.filter((each) => each !== subject && each.tree.agent === tree.agent);
    const filesOf = (rows: ProcessRow[]) => rows.flatMap(({ pid }) => details.get(pid)?.openFiles ?? []);
    const stored = this.#context.storedResumptions().filter(({ secrets }) => secrets?.process !== agent.key);
    await agent.study(this.#machine, this.#transcripts, {
      taken: new Set(stored.flatMap(({ conversation }) => conversation ?? [])),
      peers: kin.flatMap(({ agent, folder, tree }) =>
        agent && folder ? { folder, startedAt: tree.row.startedAt } : [],
      ),
      ownFiles: filesOf(tree.found?.family ?? []),
      daemonFiles: filesOf(kin.flatMap(({ tree }) => (tree.kind === "daemon" ? tree.row : []))),
    });
    // A task only names it.
    if (wanted === "all") await agent.readTask(this.#transcripts).catch(() => {});
  }
}
