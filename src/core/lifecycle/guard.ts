import { groupBy } from "../../protocol/collections.ts";
import { formatBytes, formatDuration } from "../../protocol/format.ts";
import { identityKey, identityOf } from "../../protocol/identity.ts";
import type { Memory } from "../../protocol/memory.ts";
import type { Notice } from "../../protocol/notices.ts";
import type { Group } from "../accounting/membership.ts";
import { programOf } from "../accounting/programs.ts";
import { memberRows } from "../accounting/targets.ts";
import { isShown } from "../accounting/totals.ts";
import type { Machine } from "../machine/machine.ts";
import { excessPtys } from "../policy/pressure.ts";
import { judgeGrowth, SAMPLES_NEEDED, type Sample } from "../policy/runaway.ts";
import { memoryIn, sessionIn, type View } from "../sessions/view.ts";
import { Announcer } from "../support/announcer.ts";

type Watched = { samples: Map<number, Sample[]>; starts: Map<number, number>; notices: Map<string, Notice> };

/** Warns of one process that will exhaust the machine's memory or its ptys. It ends nothing. */
export class Guard {
  readonly changed = new Announcer();
  readonly #byMachine = new Map<string, Watched>();
  readonly #ignored = new Set<string>();

  notices(): Notice[] {
    return [...this.#byMachine.values()]
      .flatMap(({ notices }) => [...notices.values()])
      .filter(({ id }) => !this.#ignored.has(id));
  }

  ignore(id: string): void {
    this.#ignored.add(id);
    this.changed.announce();
  }

  /** Marks a process's notice as paused or running, or drops it. */
  update(key: string, state: "paused" | "running" | "gone"): void {
    for (const { notices } of this.#byMachine.values()) {
      const runaway = notices.get(`runaway ${key}`)?.runaway;
      if (runaway) runaway.paused = state === "paused";
      if (state === "gone") notices.delete(`runaway ${key}`);
    }
    this.changed.announce();
  }

  /** Takes in one sample of the watch, and returns the warnings that are new. */
  async sample(machine: Machine, view: View, now: number): Promise<Notice[]> {
    const [{ account }, memory] = [view, memoryIn(view)];
    if (!account.ok || !memory) return [];
    const before = this.#byMachine.get(machine.id);
    const next: Watched = { samples: new Map(), starts: new Map(), notices: new Map() };
    const groups = [...account.groups.values()].filter(isShown);
    const wasWarned = Boolean(before?.notices.size);

    for (const group of groups) {
      for (const { row } of group.members) {
        const earlier = (before?.starts.get(row.pid) === row.start && before.samples.get(row.pid)) || [];
        // Swap counts, or a process would seem to stop growing just when memory runs out.
        const sample = { at: now, bytes: (row.memoryBytes ?? 0) + (row.swapBytes ?? 0) };
        const samples = row.memoryBytes === null ? [] : [...earlier, sample].slice(-SAMPLES_NEEDED);
        next.samples.set(row.pid, samples);
        next.starts.set(row.pid, row.start);

        const growth = judgeGrowth(samples, memory.availableBytes);
        if (!growth && !wasWarned) continue;
        const id = `runaway ${identityKey(row)}`;
        const old = before?.notices.get(id);
        if (old?.runaway?.paused && row.stopped) next.notices.set(id, old);
        else if (growth) {
          const { title, nodeId } = describe(view, group);
          next.notices.set(id, {
            id,
            urgent: true,
            title: `${programOf(row)} is growing fast in ${title}`,
            text: `Process ${row.pid} holds ${formatBytes(sample.bytes)} and grows by ${formatBytes(growth.bytesPerSecond)} a second. Memory would run out in ${formatDuration(growth.leftMs)}.`,
            runaway: {
              machine: machine.id,
              process: identityOf(row),
              nodeId,
              paused: false,
              isStray: !group.origin.live,
            },
          });
        }
      }
    }
    const ptys = excessPtys(memory) > 0 ? await ptyNotice(machine, view, memory, groups) : null;
    if (ptys) next.notices.set(ptys.id, ptys);

    this.#byMachine.set(machine.id, next);
    if (wasWarned || next.notices.size > 0) this.changed.announce();
    return [...next.notices.values()].filter(({ id }) => !before?.notices.has(id) && !this.#ignored.has(id));
  }
}

function describe(view: View, { origin }: Group): { title: string; nodeId: string | null } {
  const session = sessionIn(view, origin.run);
  return { title: session?.title ?? origin.name, nodeId: session?.nodeId ?? null };
}

async function ptyNotice(machine: Machine, view: View, memory: Memory, groups: Group[]): Promise<Notice> {
  const rows = memberRows(groups);
  const details = await machine.inspect(
    rows.map(({ pid }) => pid),
    [],
  );
  const masters = details.flatMap(({ pid, openFiles }) =>
    openFiles.filter((file) => file.endsWith("/ptmx")).map(() => pid),
  );
  const [pid, held = []] =
    [...groupBy(masters, (each) => each)].sort((a, b) => b[1].length - a[1].length)[0] ?? [];
  const group = groups.find(({ members }) => members.some(({ row }) => row.pid === pid));
  const row = rows.find((each) => each.pid === pid);
  const culprit =
    group && row && held.length > 1
      ? ` ${programOf(row)} (pid ${pid}) in ${describe(view, group).title} holds ${held.length}.`
      : "";
  return {
    id: `ptys ${machine.id}`,
    urgent: true,
    title: `${machine.label} is running out of ptys`,
    text: `${memory.ptys?.used} of ${memory.ptys?.limit} are in use, and no terminal can open past that.${culprit}`,
  };
}
