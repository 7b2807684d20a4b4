import { isDeepStrictEqual } from "node:util";
import type { SessionStatus } from "../../protocol/status.ts";
import type { Sealed } from "../machine/vault.ts";
import { Announcer } from "../support/announcer.ts";
import type { Layout } from "./layout.ts";
import type { Speaker } from "./resumption.ts";
import type { Database } from "./sqlite.ts";

export type NodeMarks = {
  unread: SessionStatus["unread"];
  /** The last bell or notification of its session that was heard. */
  alertId: string | null;
  /** The agent that is in a turn, so that the next supervisor too can tell how that ended. */
  turn: { speaker: Speaker; since: number } | null;
  /** An agent went in the middle of its turn: by itself, or because somebody ended it. */
  cut: { how: "crashed" | "ended"; speaker: Speaker; at: number } | null;
  /** The question that was read last. */
  question: { id: string; isAnswered: boolean } | null;
  /** The agent that started it: the id of that one's node, or `OUTSIDE`. */
  starter: string | null;
  /** Who has asked for the work that it has now, or had last: the same, or `PERSON`. A script is not among them. */
  senders: string[];
  /** Its command, while that has not been started for want of room. `kind` is the agent's name, or else the program's. */
  unstarted: { kind: string; command: Sealed } | null;
  /** The most that it held in its last start. */
  peak: { kind: string; bytes: number } | null;
  /** The last few times that it was come back to. */
  visits: number[];
  /** Nobody has given it a title, so it takes its task's. */
  isUntitled: boolean;
  /** The first of the ports that it was given with its worktree. */
  port: number | null;
  /** The working tree that it was last seen in, and the commit that it found there. */
  checkout: { top: string; branch: string | null; began: string | null } | null;
  changes: SessionStatus["changes"];
  task: string | null;
  /** The start of its last turn's reply, and of its question. */
  reply: string | null;
  asks: string | null;
  /** When its transcripts were last read for those. */
  readAt: number | null;
  /** When the last turn in them had ended then, by its agent's clock. Null once a later turn has been followed. */
  lastEndAt: number | null;
};

/** Stands for every agent that runs in none of our nodes. */
export const OUTSIDE = "outside";

/** Stands for whoever is at a window. */
export const PERSON = "person";

const NONE: NodeMarks = {
  ...{ unread: null, alertId: null, turn: null, cut: null, question: null, starter: null },
  ...{ senders: [], unstarted: null, peak: null, visits: [] },
  ...{ isUntitled: false, port: null, checkout: null, changes: null },
  ...{ task: null, reply: null, asks: null, readAt: null, lastEndAt: null },
};

/** What is noted of each node beside the layout. It outlives a sleep and a restart, and goes with its node. */
export class Marks {
  readonly changed = new Announcer<string>();
  readonly #database: Database;
  #cached: Map<string, NodeMarks> | null = null;

  constructor(database: Database, layout: Layout) {
    this.#database = database;
    for (const change of [layout.discarded, layout.merged])
      change.listen(() => {
        this.#cached = null;
      });
  }

  of(nodeId: string | null): NodeMarks {
    return this.#all().get(nodeId ?? "") ?? NONE;
  }

  /** Throws if they reached memory but not the disk. */
  set(nodeId: string, changes: Partial<NodeMarks>): void {
    const marks = { ...this.of(nodeId), ...changes };
    if (isDeepStrictEqual(marks, this.of(nodeId))) return;
    this.#all().set(nodeId, marks);
    try {
      this.#database
        .prepare("INSERT OR REPLACE INTO marks SELECT id, ? FROM nodes WHERE id = ?")
        .run(JSON.stringify(marks), nodeId);
    } finally {
      this.changed.announce(nodeId);
    }
  }

  #all(): Map<string, NodeMarks> {
    this.#cached ??= new Map(
      this.#database
        .prepare<[], [string, string]>("SELECT node_id, marks FROM marks")
        .raw()
        .all()
        .map(([nodeId, marks]) => [nodeId, { ...NONE, ...JSON.parse(marks) }]),
    );
    return this.#cached;
  }
}
