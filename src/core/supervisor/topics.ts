import type { StateOf, Topic } from "../../protocol/topics.ts";
import type { Agent } from "../agents/agent.ts";
import { budgetOn } from "../lifecycle/budget/standing.ts";
import { entriesNaming } from "../machine/link.ts";
import { resumptionsOf, type StoredNode } from "../store/layout.ts";
import type { Core } from "./core.ts";
import { currentNotices } from "./notices.ts";

export const FIRST_START = "first-start";
export const LAST_ACTIVE_PROJECT = "last-active-project";

function conversationOf({ marks }: Core, agents: Agent[], { id, resumption }: StoredNode) {
  const agent = resumption?.agent ?? marks.of(id).unstarted?.kind;
  const label = agents.find(({ name }) => name === agent)?.label;
  return agent ? { agent, label: label ?? agent, id: resumption?.conversation ?? null } : null;
}

/** What each topic holds now. */
export const STATES: { [Name in Topic]: (core: Core) => StateOf<Name> } = {
  workspace(core) {
    const [projects, agents] = [core.tabs.projects(), core.agents.all()];
    const lastActive = core.layout.meta(LAST_ACTIVE_PROJECT);
    return {
      projects,
      nodes: core.layout.nodes().map((node) => {
        const { id, projectId, title, frame, session, pinned, sleep } = node;
        const { state, note } = core.states.of(node);
        const conversation = conversationOf(core, agents, node);
        const isUnstarted = core.marks.of(id).unstarted !== null;
        return {
          id,
          projectId,
          title,
          frame,
          session,
          pinned,
          sleep,
          state,
          note,
          conversation,
          isUnstarted,
        };
      }),
      lastActiveProjectId: projects.some(({ id }) => id === lastActive) ? lastActive : null,
      isFirstStart: core.layout.meta(FIRST_START) === "shown",
    };
  },
  memory: ({ machines }) =>
    Object.fromEntries(
      machines
        .all()
        .flatMap(({ machine, observer }) => (observer.reading ? [[machine.id, observer.reading]] : [])),
    ),
  machines: ({ machines, layout, settings }) =>
    machines.withProjects(layout.projects()).map(({ machine }) => {
      const {
        id,
        label,
        link: { destination, state, reason },
      } = machine;
      const reaperEntries = entriesNaming(machine, settings.values["reaper.machines"]);
      return { id, label, destination, link: state, reason, reaperEntries };
    }),
  budgets: (core) =>
    Object.fromEntries(
      core.machines
        .withProjects(core.layout.projects())
        .map((handle) => [handle.machine.id, budgetOn(core, handle)]),
    ),
  questions: ({ machines }) => machines.questions.all(),
  forwards: ({ forwards }) => forwards.all(),
  relays: ({ relays }) => relays.all(),
  guests: ({ guests }) => guests.list(),
  notices: currentNotices,
  prompts: ({ courier }) => courier.waiting(),
  sessions: ({ machines, layout, statuses }) =>
    machines.withProjects(layout.projects()).flatMap((handle) => statuses.on(handle)),
  tokens: ({ summaries }) => Object.fromEntries(summaries.tokensBy("projectId")),
  settings: ({ settings, profile }) => ({ path: profile.settings, ...settings.read() }),
  ended(core) {
    const inUse = new Set(
      core.layout
        .nodes()
        .flatMap(resumptionsOf)
        .map(({ conversation }) => conversation),
    );
    return core.layout.ended.all().flatMap(({ resumption, title, project, endedAt }) => {
      const { agent, conversation: id } = resumption;
      return inUse.has(id) ? [] : { agent, label: core.agents.labelOf(agent), id, title, project, endedAt };
    });
  },
};

type Source = { listen(listener: () => void): unknown };

/** Names everything that can change a topic. */
export function sourcesOf(core: Core, changes: (source: Source, ...topics: Topic[]) => void): void {
  changes(
    core.layout.changed,
    "workspace",
    "sessions",
    "notices",
    "ended",
    "machines",
    "prompts",
    "budgets",
    "guests",
  );
  changes(core.layout.metaChanged, "workspace", "sessions", "notices");
  changes(core.prompts.changed, "prompts", "sessions", "budgets");
  changes(core.courier.changed, "prompts");
  changes(core.marks.changed, "sessions", "workspace");
  changes(core.summaries.changed, "sessions", "tokens");
  changes(core.layout.worktrees.changed, "sessions");
  changes(core.notifier.changed, "notices");
  changes(core.queue.changed, "prompts", "budgets");
  changes(core.gate.changed, "prompts", "budgets");
  changes(core.machines.questions.changed, "questions");
  changes(core.states.changed, "workspace", "sessions", "budgets");
  changes(core.settings.changed, "settings", "notices", "machines", "budgets");
  changes(core.layout.ended.changed, "ended");
  changes(core.attention.changed, "sessions");
  changes(core.forwards.changed, "forwards");
  changes(core.relays.changed, "relays");
  changes(core.guests.changed, "guests");
  core.machines.onEach(({ machine, tmux, observer, tracker }) => {
    changes(machine.link.changed, "machines", "workspace", "sessions", "forwards");
    changes(observer.listed, "workspace", "sessions");
    changes(tmux.gapsChanged, "notices");
    changes(observer.memoryRead, "memory");
    changes(tracker.applied, "sessions", "budgets");
    changes(tracker.changed, "sessions", "budgets");
  });
}
