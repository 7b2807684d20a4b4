import { setImmediate as nextTurn } from "node:timers/promises";
import { budgetOn } from "../lifecycle/budget/standing.ts";
import { writeOrWarn } from "../lifecycle/end-processes.ts";
import { pauseProcess } from "../lifecycle/pause.ts";
import { reap, reapUnwatched } from "../lifecycle/reaper.ts";
import { judgeLull, type Lull } from "../policy/lull.ts";
import type { MachineHandle } from "../sessions/handle.ts";
import { listsBothSockets, memoryIn, type View } from "../sessions/view.ts";
import { seriesNameOf, TOTALS } from "../store/history.ts";
import type { TmuxSession } from "../tmux/session.ts";
import type { Core } from "./core.ts";

function recordHistory(core: Core, handle: MachineHandle, view: View): void {
  if (!listsBothSockets(view)) return;
  const memory = memoryIn(view);
  const { limitBytes, usedBytes, savedBytes } = budgetOn(core, handle);
  const totals = [
    { name: TOTALS.used, title: null, bytes: memory && memory.totalBytes - memory.availableBytes },
    { name: TOTALS.budget, title: null, bytes: limitBytes },
    { name: TOTALS.held, title: null, bytes: usedBytes },
    { name: TOTALS.saved, title: null, bytes: savedBytes },
  ];
  const sessions = view.sessions.map(({ ref, title, memoryBytes }) => ({
    name: seriesNameOf(ref, handle.machine.socket),
    title: view.titles.get(ref.run) ?? title,
    bytes: memoryBytes,
  }));
  core.history.record(handle.machine.id, [...totals, ...sessions], core.clock.now());
}

async function guard(core: Core, handle: MachineHandle, view: View): Promise<void> {
  const warnings = await core.guard.sample(handle.machine, view, core.clock.now());
  const by = "the runaway guard";
  for (const { runaway, title, text } of warnings) {
    const { id: machine, label: name } = handle.machine;
    const about = runaway?.nodeId ? core.layout.node(runaway.nodeId).session : { machine, name };
    const event = {
      action: "warning",
      ...about,
      title: null,
      by,
      bytes: null,
    } as const;
    writeOrWarn([], () => core.log.add({ ...event, reason: `${title}. ${text}` }));
    if (runaway?.nodeId && view.settings.values["runaway.pause"])
      await pauseProcess(core, handle, runaway.process, true, { by, reason: text });
  }
}

/** One sample feeds the ledger, the history, the runaway guard and the reaper. None of them waits on another's failure. */
export async function sample(core: Core, handle: MachineHandle): Promise<void> {
  const view = await core.reader.read(handle, "sample");
  for (const step of [recordHistory, guard, reap]) {
    await nextTurn();
    await (async () => step(core, handle, view))().catch((error) => core.report("watch", error));
  }
}

/** A warning that still stands is the one reason, beside the reaper's, to read a table all the same. */
async function withoutSample(core: Core, handle: MachineHandle): Promise<void> {
  if (core.guard.notices().length > 0) core.guard.review(await core.reader.read(handle, "quick"));
  await reapUnwatched(core, handle);
}

/** The local machine's watch. In a lull it reads only the machine's memory, and samples less and less often. */
export class Watch {
  readonly #core: Core;
  readonly #handle: MachineHandle;
  #lull: Lull | null = null;
  #hasMoved = true;
  #samples = 0;

  constructor(core: Core, handle: MachineHandle) {
    this.#core = core;
    this.#handle = handle;
    const { settings, layout, attention, terminals } = core;
    for (const source of [
      handle.tracker.stirred,
      terminals.acted,
      attention.changed,
      layout.changed,
      settings.changed,
    ])
      source.listen(() => {
        this.#hasMoved = true;
      });
  }

  async round(): Promise<void> {
    const [core, handle] = [this.#core, this.#handle];
    const judged = await this.#judge();
    this.#lull = judged && !judged.isDue ? judged.lull : null;
    if (this.#lull) {
      const { at, memory } = this.#lull.last;
      if (memory && core.settings.values.watch)
        core.history.recordUsed(handle.machine.id, memory.totalBytes - memory.availableBytes, at);
      return;
    }
    this.#hasMoved = false;
    this.#samples++;
    const sampledAt = core.clock.now();
    await (core.settings.values.watch ? sample : withoutSample)(core, handle);
    this.#lull = {
      movedAt: judged?.lull.movedAt ?? sampledAt,
      sampledAt,
      heldBytes: budgetOn(core, handle).usedBytes,
      grownBytes: 0,
      last: { at: sampledAt, memory: handle.observer.reading?.memory ?? null },
    };
  }

  /** Has another timer's task back off with the watch. */
  alongside(task: () => Promise<void>): () => Promise<void> {
    let doneAfter = -1;
    return async () => {
      const samples = this.#samples;
      if (samples === doneAfter && !this.#hasMoved) return;
      await task();
      doneAfter = samples;
    };
  }

  /** Null if there is no lull. */
  async #judge() {
    const [{ settings, guard, attention, terminals }, { observer }, lull] = [
      this.#core,
      this.#handle,
      this.#lull,
    ];
    const isListed = observer.listings && Object.values(observer.listings).every(({ ok }) => ok);
    if (!lull || this.#hasMoved || !isListed || guard.notices().length > 0) return null;
    const { memory, readAt } = await observer.readMemory();
    const judged = judgeLull(lull, { at: readAt, memory }, settings.values);
    // A session that comes takes a pty. Of a client only tmux can tell, and one that stays keeps its session in use.
    const needsListing = (session: TmuxSession) =>
      session.panes.some(({ rings }) => !rings) ||
      (attention.isWatched(session) && !terminals.isShown(session.run));
    const hasOtherPtys = memory?.ptys?.used !== lull.last.memory?.ptys?.used;
    if (!judged.isDue && (hasOtherPtys || observer.sessions.some(needsListing))) await observer.list();
    return judged;
  }
}
