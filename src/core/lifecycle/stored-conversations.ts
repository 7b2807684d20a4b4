import type { Conversation } from "../../protocol/agents.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { reasonOf } from "../../protocol/reply.ts";
import type { Coverage, Match, PageStart } from "../../protocol/search.ts";
import type { Project } from "../../protocol/workspace.ts";
import type { AgentLibrary } from "../agents/library.ts";
import { folderHolds } from "../machine/folders.ts";
import type { ConversationIndex, Following } from "../search/conversation-index.ts";
import type { AnswerTo } from "../search/questions.ts";
import type { Running } from "../search/stores.ts";
import type { Fleet, MachineHandle } from "../sessions/handle.ts";
import type { NodeStates } from "../sessions/node-states.ts";
import type { Reader } from "../sessions/reader.ts";
import { type Layout, resumptionsOf } from "../store/layout.ts";
import type { Place } from "../store/resumption.ts";
import type { Conversations } from "./conversations.ts";

type Parts = {
  layout: Layout;
  machines: Fleet;
  agents: AgentLibrary;
  reader: Reader;
  states: NodeStates;
  conversations: Conversations;
  index: ConversationIndex;
  isResident: boolean;
};

type Page = Coverage & { conversations: Conversation[]; total: number; next: PageStart | null };
type Matches = Coverage & { matches: Match[]; more: boolean };
type Rows = AnswerTo<"page"> & Coverage;

/** One more than a page is read, to tell whether another follows. */
const ROWS = LIMITS.conversationsOnAPage + 1;

/** The same following, of answers that are then dressed. */
const through = <Bare, Dressed>(following: Following<Dressed>, dress: (bare: Bare) => Promise<Dressed>) => ({
  ...following,
  progress: following.progress && (async (bare: Bare) => following.progress?.(await dress(bare))),
});

const resumable = (
  machine: string,
  agent: string,
  conversation: string,
  place: Place,
  title: string | null,
) => ({
  machine,
  title: title?.replace(/\s+/g, " ").trim().slice(0, 60),
  resumption: { ...place, agent, conversation },
});

const runningOn = ({ observer, tracker }: MachineHandle): Running[] =>
  observer.sessions
    .flatMap(({ run }) => tracker.agentsOf(run))
    .flatMap(({ agent, process: place }) => (place ? { agent: agent.name, place } : []));

/** What the agents' own stores hold, joined with the nodes that have it. */
export class StoredConversations {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  async search(text: string, limit: number, following: Following<Matches>): Promise<Matches> {
    const { index, reader, machines, isResident } = this.#parts;
    // A lone command has not seen the sessions yet.
    const seen = isResident
      ? Promise.resolve([])
      : reader.read(machines.local, "quick").then(
          () => [],
          (error) => [`It is not known which conversations are open. ${reasonOf(error)}`],
        );
    const dress = async ({ more, complete, indexing, ...answer }: AnswerTo<"search"> & Coverage) => {
      const unseen = await seen;
      const { matches, warnings } = await this.#matchesOf(answer.matches);
      return { matches, more, complete, indexing, warnings: [...answer.warnings, ...unseen, ...warnings] };
    };
    const running = seen.then(() => runningOn(machines.local));
    return dress(await index.ask("search", { text, limit }, through(following, dress), running));
  }

  /** A page of a project's conversations, newest first. */
  async list(project: Project, after: PageStart | undefined, following: Following<Page>): Promise<Page> {
    const { index, machines } = this.#parts;
    const handle = machines.get(project.machine);
    const dress = (rows: Rows) => this.#pageOf(handle, rows);
    const scan = () => this.#scan(handle, project, after, following.refresh);
    if (!handle.machine.can.seeProfile) return dress(await scan());
    const asked = index.ask(
      "page",
      { folder: project.folder, after, limit: ROWS },
      through(following, dress),
    );
    // The list does not depend on a disk that has room for the index.
    return dress(await asked.then<Rows, Rows>((rows) => (rows.isHindered ? scan() : rows), scan));
  }

  /** How to resume a conversation that never ran here. Without a project, it is looked for on this machine. */
  async find(project: Project | null, agentName: string, conversation: string) {
    const { agents, machines } = this.#parts;
    const agent = agents.named(agentName);
    const { machine } = project ? machines.get(project.machine) : machines.local;
    const located = machine.can.seeProfile ? this.#locate(agent.name, conversation) : null;
    const found = await (project ? located?.catch(() => null) : located);
    if (found?.folder)
      return resumable(
        machine.id,
        agent.name,
        conversation,
        { ...found.place, folder: found.folder },
        found.title,
      );
    if (found)
      throw new Error(
        `${agent.label} has not recorded the folder of that conversation, so it cannot be resumed.`,
      );
    if (!project) throw new Error(`${agent.label} has no such conversation on this machine.`);

    const stored = (await agents.conversations(machine, agent, project)).find(
      ({ id }) => id === conversation,
    );
    if (!stored) throw new Error(`${agent.label} has no such conversation in ${project.folder}.`);
    const place = await agents.placeOf(machine, agent, stored.folder);
    return resumable(machine.id, agent.name, conversation, place, stored.title);
  }

  /** It waits for an incomplete index only until that has the conversation. */
  async #locate(agent: string, id: string) {
    const enough = new AbortController();
    const progress = ({ found }: AnswerTo<"locate">) => found?.folder && enough.abort();
    return (await this.#parts.index.ask("locate", { agent, id }, { signal: enough.signal, progress })).found;
  }

  async #scan({ machine }: MachineHandle, project: Project, after: PageStart | undefined, refresh?: boolean) {
    const { agents } = this.#parts;
    const warnings: string[] = [];
    const lists = (await agents.installed(machine)).map(async (agent) => {
      const stored = await agents.conversations(machine, agent, project, refresh).catch((error) => {
        warnings.push(`The conversations of ${agent.label} could not be read. ${reasonOf(error)}`);
        return [];
      });
      return stored.map(({ id, title, updatedAt }) => ({ agent: agent.name, id, title, updatedAt }));
    });
    const order = (a: PageStart, b: PageStart) => b.updatedAt - a.updatedAt || b.id.localeCompare(a.id);
    const all = (await Promise.all(lists)).flat().sort(order);
    const rows = all.filter((row) => !after || order(after, row) < 0).slice(0, ROWS);
    return { rows, total: all.length, complete: warnings.length === 0, indexing: null, warnings };
  }

  async #pageOf(handle: MachineHandle, { rows, total, complete, indexing, warnings }: Rows): Promise<Page> {
    const { agents, conversations } = this.#parts;
    if (total === 0 && !indexing && warnings.length > 0) throw new Error(warnings.join(" "));
    const { open, warnings: unseen } = await conversations.openOn(handle);
    const shown = rows.slice(0, LIMITS.conversationsOnAPage);
    const last = rows.length > shown.length ? shown.at(-1) : undefined;
    return {
      conversations: shown.map((row) => ({
        ...row,
        label: agents.labelOf(row.agent),
        live: open.has(row.id),
        nodeId: this.#holderOf(handle, row.id).node?.id ?? null,
      })),
      next: last ? { updatedAt: last.updatedAt, id: last.id } : null,
      ...{ total, complete, indexing, warnings: [...warnings, ...unseen] },
    };
  }

  async #matchesOf(found: AnswerTo<"search">["matches"]): Promise<Pick<Matches, "matches" | "warnings">> {
    if (found.length === 0) return { matches: [], warnings: [] };
    const { layout, machines, agents, conversations } = this.#parts;
    const { open, warnings } = await conversations.openOn(machines.local);
    const matches = found.map((match) => {
      const { node, name, isInside } = this.#holderOf(machines.local, match.conversation);
      const resumption =
        node && resumptionsOf(node).find(({ conversation }) => conversation === match.conversation);
      const folder = resumption?.folder ?? match.folder;
      return {
        ...match,
        label: agents.labelOf(match.agent),
        name,
        nodeId: node?.id ?? null,
        live: open.has(match.conversation),
        outside: open.has(match.conversation) && !isInside,
        folder,
        project: node ? layout.nameOfProject(node.projectId) : folder && this.#projectHolding(folder),
      };
    });
    return { matches, warnings };
  }

  /** An agent that was typed by hand a moment ago is not stored with its node yet, and an orphan has no node. */
  #holderOf({ machine, observer, tracker }: MachineHandle, conversation: string) {
    const { layout, states, conversations } = this.#parts;
    const session = observer.sessions.find(({ run }) =>
      tracker.agentsOf(run).some((running) => running.conversation === conversation),
    );
    const node = session
      ? layout.nodeOf({ ...session, machine: machine.id })
      : conversations.nodeWith(conversation);
    return {
      node,
      name: session?.name ?? node?.session.name ?? null,
      isInside: Boolean(session || (node && states.isAwake(node))),
    };
  }

  #projectHolding(folder: string): string | null {
    const { layout, machines } = this.#parts;
    const { id } = machines.local.machine;
    const inRepository = layout.worktrees.holding(id, folder)?.repository ?? folder;
    const holding = layout
      .projects()
      .filter((each) => each.machine === id && folderHolds(each.folder, inRepository));
    return holding.sort((a, b) => b.folder.length - a.folder.length)[0]?.name ?? null;
  }
}
