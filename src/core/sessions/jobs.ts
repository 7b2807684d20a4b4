import { indexBy } from "../../protocol/collections.ts";
import { identityKey } from "../../protocol/identity.ts";
import { type AgentTree, allShellsOf, findHelpers, START_UP_MS } from "../accounting/helpers.ts";
import { findJob, possibleWork } from "../accounting/jobs.ts";
import type { Account, Group } from "../accounting/membership.ts";
import { PROFILE_MS } from "../accounting/terminal-shell.ts";
import { ownProcessesOf } from "../agents/recognise.ts";
import type { Details, Machine } from "../machine/machine.ts";
import type { ProcessRow } from "../machine/snapshot.ts";
import type { AgentTracker } from "./tracker.ts";
import type { Suspects } from "./work.ts";

/** A typed job reads the terminal, a file, or a pipe that its shell has let go of. */
const readsFrom = ({ input }: Details, shell: Details) =>
  input !== null && /^pipe:|fifo/.test(input) && shell.openFiles.includes(input) && shell.input !== input;

/** Tells the jobs in one machine's sessions from the helpers. */
export class Jobs {
  readonly #machine: Machine;
  readonly #tracker: AgentTracker;
  /** By identity, for each process that has been looked into: whether a pane's shell holds the pipe that it reads. */
  #isTethered = new Map<string, boolean>();

  constructor(machine: Machine, tracker: AgentTracker) {
    this.#machine = machine;
    this.#tracker = tracker;
  }

  /** As a sentence, or null. */
  in(group: Group): string | null {
    const agents = this.#agentsOf(group);
    const outermost = agents.flatMap(({ own }) => own.slice(0, 1));
    // Most sessions have nothing that even looks like one.
    return findJob(group, outermost, new Set()) && findJob(group, outermost, this.#helpersIn(group, agents));
  }

  suspectsIn(group: Group): Suspects {
    const agents = this.#agentsOf(group);
    const own = agents.flatMap((agent) => agent.own);
    return { rows: possibleWork(group, own), helpers: this.#helpersIn(group, agents) };
  }

  /** Looks once into what a shell may have started for itself. What cannot be looked into stays a job. */
  async learn({ groups }: Account): Promise<void> {
    const known = new Map<string, boolean>();
    const asked = [...groups.values()].flatMap((group) => {
      const shells = allShellsOf(group);
      const isEarly = (row: ProcessRow) =>
        shells.some(
          (shell) =>
            row.parentPid === shell.pid &&
            row.startedAt - shell.startedAt < PROFILE_MS &&
            row.groupId !== shell.frontGroupId,
        );
      const rows = group.members.flatMap(({ row, leftTree }) => {
        if (shells.length === 0 || !(leftTree || isEarly(row))) return [];
        const answer = this.#isTethered.get(identityKey(row));
        // A worker takes a moment to open its pipe.
        if (answer === undefined || (!answer && Date.now() - row.startedAt < 5 * START_UP_MS)) return row;
        known.set(identityKey(row), answer);
        return [];
      });
      return rows.length > 0 ? { shells, rows } : [];
    });
    const pids = asked.flatMap(({ shells, rows }) => [...shells, ...rows].map(({ pid }) => pid));
    const details = indexBy(
      pids.length > 0 ? await this.#machine.inspect(pids, []).catch(() => []) : [],
      ({ pid }) => pid,
    );
    for (const { shells, rows } of asked) {
      const holders = shells.flatMap(({ pid }) => details.get(pid) ?? []);
      for (const row of rows) {
        const own = details.get(row.pid);
        if (own)
          known.set(
            identityKey(row),
            holders.some((shell) => shell !== own && readsFrom(own, shell)),
          );
      }
    }
    this.#isTethered = known;
  }

  #helpersIn(group: Group, agents: AgentTree[]): Set<ProcessRow> {
    const tethered = group.members.flatMap(({ row }) => (this.#isTethered.get(identityKey(row)) ? row : []));
    return findHelpers(group, agents, tethered);
  }

  /** With the rows of that very table. */
  #agentsOf({ origin, members }: Group): AgentTree[] {
    return this.#tracker.agentsOf(origin.run).map(({ found, agent, promptedAt, turnBeganAt }) => ({
      own: ownProcessesOf(found).flatMap(({ pid }) => members.find(({ row }) => row.pid === pid)?.row ?? []),
      promptedAt: promptedAt ?? turnBeganAt,
      detachesServers: agent.integration?.detachesServers ?? false,
    }));
  }
}
