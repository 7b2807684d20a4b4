import { judgeQueue } from "../../src/core/policy/admission.ts";
import { joined } from "../../src/core/policy/queue-order.ts";
import { parseSettings } from "../../src/core/store/parse-settings.ts";

export const MB = 1024 ** 2;
const SECOND = 1000;
const START_SECONDS = 2;
const SLEEP_SECONDS = 2;
const SHARE = 3;

export const SPARED = [
  "pinned",
  "watched",
  "asking",
  "job",
  "draft",
  "unresumable",
  "uninspected",
  "foreign",
] as const;

export type Plan = {
  megabytes: number;
  project: number;
  turnSeconds: number;
  /** Infinity is a script that never stops sending. */
  prompts: number;
  isAwake: boolean;
  /** For one that is awake at first, until `sparedSeconds` have passed. */
  spared: (typeof SPARED)[number] | null;
  sparedSeconds: number;
};

export const sessionOf = (nodeId: string, fields = {}, agent = {}) => ({
  ...{
    nodeId,
    ref: { name: nodeId, run: nodeId },
    claim: "node",
    lastActiveAt: 0,
    attendedAt: null,
    visits: [],
  },
  ...{ watched: false, pinned: false, isPromptComing: false, isInTurn: false, memoryBytes: 100 * MB },
  ...{ uninspected: null, job: null, work: null, failure: null },
  agent: { turn: "idle", typedSinceTurn: false, pending: null, unresumable: null, ...agent },
  ...fields,
});

export const viewOf = (sessions, settings: object, memory = null) => ({
  machine: { label: "here", can: { bePolled: true } },
  sessions,
  nodes: [],
  memory: memory ? { ok: true, memory } : { ok: false },
  settings: parseSettings(JSON.stringify(settings), {}),
  warningSince: null,
});

export const NOTHING_IN_HAND = {
  ...{ reserved: new Map(), leaving: new Map(), refused: new Map() },
  ...{ admitted: new Set(), children: new Map(), ceiling: null },
};

/** Agents that start, work and sleep in whole seconds, under the real policy and the real order of the queue. */
export class SimulatedFleet {
  second = 0;
  readonly agents;
  /** Each with the agent as it was then. */
  readonly sleeps = [];
  readonly #settings: object;
  #queue = [];

  constructor(plans: Plan[], settings: object) {
    this.#settings = settings;
    this.agents = plans.map((plan, index) => ({
      ...plan,
      ...{ id: `n${index}`, state: plan.isAwake ? "idle" : "asleep", until: 0, activeAt: 0 },
      ...{ turns: 0, turnsSinceWake: 0, wakes: 0, isAdmitted: false },
    }));
  }

  isSpared = (agent) => agent.isAwake && agent.spared !== null && this.second < agent.sparedSeconds;

  get awake() {
    return this.agents.filter(({ state }) => state !== "asleep");
  }

  /** Returns the verdicts of that second. */
  step() {
    this.second++;
    for (const agent of this.agents) this.#advance(agent);
    const waiting = this.#queue.map(({ id }) => this.#named(id)).filter(({ isAdmitted }) => !isAdmitted);
    const bytesOf = (state: string) =>
      new Map(
        this.agents.flatMap((agent) => (agent.state === state ? [[agent.id, agent.megabytes * MB]] : [])),
      );
    const { verdicts, sleeps } = judgeQueue(
      viewOf(
        this.awake.map((agent) => this.#describe(agent)),
        this.#settings,
      ),
      {
        ...NOTHING_IN_HAND,
        ...{ reserved: bytesOf("starting"), leaving: bytesOf("leaving") },
        admitted: new Set(this.agents.flatMap(({ id, isAdmitted }) => (isAdmitted ? id : []))),
        tickets: waiting.map(({ id, state, megabytes, turnsSinceWake }) => ({
          ...{ nodeId: id, title: id, way: "queued", willWork: true, parents: [] },
          cost: state === "asleep" || state === "leaving" ? { bytes: megabytes * MB, isGuess: false } : null,
          hasHadItsShare: state === "idle" && turnsSinceWake >= SHARE,
        })),
      },
      this.second * SECOND,
    );
    for (const { session } of sleeps) {
      const agent = this.#named(session.nodeId);
      this.sleeps.push({ ...agent, wasSpared: this.isSpared(agent) });
      Object.assign(agent, { state: "leaving", until: this.second + SLEEP_SECONDS });
    }
    for (const agent of waiting.filter(({ id }) => verdicts.get(id).action === "admit")) {
      agent.isAdmitted = true;
      if (agent.state === "idle") continue;
      Object.assign(agent, { state: "starting", until: this.second + START_SECONDS, turnsSinceWake: 0 });
      agent.wakes++;
    }
    return verdicts;
  }

  #named = (id: string) => this.agents.find((agent) => agent.id === id);

  #advance(agent): void {
    if (agent.until === this.second) {
      if (agent.state === "working") {
        agent.prompts--;
        agent.turns++;
        agent.turnsSinceWake++;
      }
      Object.assign(agent, { state: agent.state === "leaving" ? "asleep" : "idle", activeAt: this.second });
    }
    const isHeldUp = this.isSpared(agent) && ["asking", "draft", "foreign"].includes(agent.spared);
    if (agent.prompts === 0 || isHeldUp || !["idle", "asleep"].includes(agent.state)) return;
    if (agent.isAdmitted) {
      Object.assign(agent, { state: "working", until: this.second + agent.turnSeconds, isAdmitted: false });
      this.#queue = this.#queue.filter(({ id }) => id !== agent.id);
    } else if (!this.#queue.some(({ id }) => id === agent.id))
      this.#queue = joined(this.#queue, { id: agent.id, projectId: String(agent.project) });
  }

  #describe(agent) {
    const { id, state, megabytes, prompts, activeAt } = agent;
    const is = (how: Plan["spared"]) => this.isSpared(agent) && agent.spared === how;
    const turn = is("asking") ? "needs-you" : ({ working: "working", starting: "unknown" }[state] ?? "idle");
    return sessionOf(
      id,
      {
        ...{ claim: is("foreign") ? "other-app" : "node", pinned: is("pinned"), watched: is("watched") },
        job: is("job") ? "It has a job." : null,
        uninspected: is("uninspected") ? "No table." : null,
        isPromptComing: prompts > Number(state === "working"),
        memoryBytes: (state === "starting" ? 1 : megabytes) * MB,
        lastActiveAt: activeAt * SECOND,
      },
      { turn, typedSinceTurn: is("draft"), unresumable: is("unresumable") ? "It has no way back." : null },
    );
  }
}
