import { setTimeout as delay } from "node:timers/promises";
import PQueue from "p-queue";
import { indexBy } from "../../../protocol/collections.ts";
import { identityKey, identityOf } from "../../../protocol/identity.ts";
import type { ProcessIdentity } from "../../../protocol/names.ts";
import { attempt, type Reply, reasonOf, unwrap } from "../../../protocol/reply.ts";
import type { Receipt } from "../../../protocol/sessions.ts";
import { chooseTargets } from "../../accounting/targets.ts";
import { resolveFolder } from "../../machine/folders.ts";
import { stillRunning } from "../../machine/machine.ts";
import { resetTerminal } from "../../machine/terminal-device.ts";
import { whyNotImportable } from "../../policy/import.ts";
import type { MachineHandle } from "../../sessions/handle.ts";
import { WITH_OUTSIDE } from "../../sessions/observer.ts";
import { groupOf, suspectsIn } from "../../sessions/outside/jobs.ts";
import { OutsideAgent } from "../../sessions/outside/outside-agent.ts";
import type { Surveyed } from "../../sessions/outside/survey.ts";
import { viewOf } from "../../sessions/outside/view.ts";
import { weighGroups } from "../../sessions/services.ts";
import type { StoredNode } from "../../store/layout.ts";
import type { Cause, ImportIntent } from "../../store/ledger.ts";
import type { Store } from "../../store/store.ts";
import type { Clock } from "../../support/clock.ts";
import { survivor, tally, writeOrWarn } from "../end-processes.ts";
import { SLEEPS_AT_ONCE } from "../sleep.ts";
import { type Berth, type BerthParts, prepareBerth } from "./berth.ts";
import { endOutside } from "./ending.ts";

type Parts = BerthParts & Pick<Store, "ledger" | "log"> & { clock: Clock };

type Imported = Receipt & { node: StoredNode };
type Outcome = { pid: number; reply: Reply<Imported> };
type Request = { cause: Cause; signal: AbortSignal; done?(outcome: Outcome): void };
type Ending = ReturnType<typeof chooseTargets> & { cause: Cause };

type Subject = Surveyed & { agent: OutsideAgent };

/** An agent may set its title, or load a server, a moment after its turn. */
const MOST_WAITS = 2;

const GONE = "It no longer runs outside Moorage.";

/** Turns outside agents into sleeping nodes. Only a person's request leads here. */
export class Imports {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** An outcome for each, in their order. After a stop, those that are not yet begun are left. */
  async bringIn(
    handle: MachineHandle,
    processes: ProcessIdentity[],
    { cause, signal, done }: Request,
  ): Promise<Outcome[]> {
    const surveyed = await this.#surveyAtRest(handle, new Set(processes.map(identityKey)));
    const tasks = processes.map((process) => async () => {
      const key = identityKey(process);
      const reply = await attempt(() => {
        if (signal.aborted) throw new Error("It was stopped before its turn came.");
        return handle.queue.run(key, () =>
          this.#parts.keepsakes.forComingNode((nodeId) =>
            this.#bringIn(handle, surveyed.get(key), cause, nodeId),
          ),
        );
      });
      done?.({ pid: process.pid, reply });
      return { pid: process.pid, reply };
    });
    return new PQueue({ concurrency: SLEEPS_AT_ONCE }).addAll(tasks);
  }

  async #surveyAtRest({ outside }: MachineHandle, keys: Set<string>): Promise<Map<string, Surveyed>> {
    for (let waits = 0; ; waits++) {
      const all = indexBy(await outside.read("all"), ({ tree }) => identityKey(tree.row));
      const agents = [...keys].flatMap((key) => all.get(key)?.agent ?? []);
      const waitMs = Math.max(0, ...agents.map((agent) => (agent.isRecordedIdle ? agent.settlesInMs : 0)));
      if (waitMs === 0 || waits === MOST_WAITS) return all;
      await delay(waitMs);
    }
  }

  /** Throws why it must stay where it is, if it must. */
  #judge(surveyed: Surveyed | undefined): Subject {
    const reason = surveyed ? whyNotImportable(viewOf(surveyed, this.#parts.clock.now())) : GONE;
    if (reason || !surveyed?.agent) throw new Error(reason ?? GONE);
    if (surveyed.agent.settlesInMs > 0) throw new Error("It keeps printing, so it may not be idle.");
    return { ...surveyed, agent: surveyed.agent };
  }

  async #assertNoWork({ work }: MachineHandle, { tree, agent }: Subject, sinceLastLook: boolean) {
    const { run } = groupOf(tree).origin;
    await work.look(new Map([[run, suspectsIn(tree, agent.running.promptedAt)]]), sinceLastLook);
    const found = work.lastFound(run, tree.rows);
    if (found) throw new Error(found);
  }

  async #bringIn(
    handle: MachineHandle,
    surveyed: Surveyed | undefined,
    cause: Cause,
    newNodeId: string,
  ): Promise<Imported> {
    const { agents } = this.#parts;
    const { machine, observer, outside } = handle;
    const first = this.#judge(surveyed);
    const { agent } = first;
    const { state, running } = agent;
    if ((await stillRunning(machine, [first.tree.row])).length === 0) throw new Error(GONE);
    const isInstalled = async () =>
      (await agents.installed(machine, true)).some(({ name }) => name === running.agent.name);
    await Promise.all([running.check(machine, isInstalled), this.#assertNoWork(handle, first, false)]);
    this.#judge(first);
    const berth = await prepareBerth(this.#parts, handle, agent, newNodeId).catch((error) => {
      throw new Error(`What a wake needs could not be saved: ${reasonOf(error)}`);
    });

    const observation = await observer.observe(WITH_OUTSIDE);
    const tree = outside.treesIn(observation).find(({ row }) => identityKey(row) === agent.key);
    const last = this.#judge(tree && { ...first, tree, table: unwrap(observation.account).rows });
    const [groups] = await Promise.all([
      weighGroups(machine, [groupOf(last.tree)], true),
      this.#assertNoWork(handle, last, true),
    ]);
    await OutsideAgent.glance(machine, [agent]);
    this.#judge(last);
    if (agent.state !== state) throw new Error("It was used just now.");

    return this.#storeAndEnd(handle, last, berth, { cause, ...chooseTargets(groups, {}) });
  }

  /** The node is on the disk before any signal, so a crash at any step leaves the agent running or wakeable. */
  async #storeAndEnd(
    handle: MachineHandle,
    subject: Subject,
    berth: Berth,
    { cause, targets, kept }: Ending,
  ): Promise<Imported> {
    const { layout, ledger, log, settings, states, clock } = this.#parts;
    const { machine } = handle;
    const { tree, agent, innermost } = subject;
    const measured = targets.map(({ row }) => row);
    const intent: ImportIntent = {
      ...{ kind: "import", machine: machine.id, at: clock.now(), agent: identityOf(tree.row) },
      targets: measured.map(identityOf),
      spare: kept.map(({ row }) => identityOf(row)),
    };
    const reason = `It was brought in from ${viewOf(subject, intent.at).facts.where}.`;
    const sleep = { by: cause.by, reason, at: intent.at, bytes: null };
    let ending = 0;
    const withdraw = (error: unknown): never => {
      ledger.settleEnding(ending);
      berth.withdraw();
      throw new Error(`Nothing was ended. ${reasonOf(error)}`);
    };
    try {
      berth.store(sleep);
      ending = ledger.beginEnding(intent);
    } catch (error) {
      withdraw(error);
    }

    return states.during(berth.id, "ending", async () => {
      const leavesAlternate = tree.agent.integration?.leavesAlternateScreen ?? false;
      await resetTerminal(machine, agent.terminal ?? "", leavesAlternate).catch(withdraw);
      const { signalled, survivors } = await endOutside(handle, settings.values, intent, {
        forks: true,
        measured,
        innermost,
      }).catch((error) => {
        throw new Error(
          `Its node is stored, but whether it has ended could not be checked. ${reasonOf(error)}`,
        );
      });
      const warnings: string[] = [];
      writeOrWarn(warnings, () => ledger.settleEnding(ending));
      const lasting = survivors.find(({ pid }) => pid === tree.row.pid || pid === innermost.pid);
      if (lasting) throw new Error(`Its node is stored, but it is still running. ${lasting.why}`);

      const gain = await tally(machine, measured, signalled);
      await berth
        .complete()
        .catch((error) => warnings.push(`Its last lines could not be saved. ${reasonOf(error)}`));
      await resolveFolder(machine, subject.folder ?? "/").catch((error) =>
        warnings.push(`${reasonOf(error)} It went as the agent ended, and a wake needs it.`),
      );
      const node = { ...layout.node(berth.id), sleep: { ...sleep, bytes: gain.freedBytes } };
      writeOrWarn(warnings, () => {
        layout.saveNodes(node);
        log.add({
          ...node.session,
          by: cause.by,
          reason,
          action: "sleep",
          title: node.title,
          bytes: gain.freedBytes,
        });
      });
      const left = kept.map(({ row, doubt }) => survivor(row, doubt ?? ""));
      return { node, ended: [], ...gain, survivors: [...survivors, ...left], warnings };
    });
  }
}
