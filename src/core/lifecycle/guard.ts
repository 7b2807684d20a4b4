import { z } from "zod";
import { groupBy, indexBy } from "../../protocol/collections.ts";
import { formatBytes, formatDuration } from "../../protocol/format.ts";
import { identityKey, identityOf } from "../../protocol/identity.ts";
import type { Memory } from "../../protocol/memory.ts";
import type { ProcessIdentity } from "../../protocol/names.ts";
import { Notice } from "../../protocol/notices.ts";
import { type Group, isShown } from "../accounting/membership.ts";
import { programOf } from "../accounting/programs.ts";
import { memberRows } from "../accounting/targets.ts";
import type { Machine } from "../machine/machine.ts";
import type { ProcessRow } from "../machine/snapshot.ts";
import { pauseTerms } from "../policy/pause.ts";
import { excessPtys } from "../policy/pressure.ts";
import { judgeGrowth, SAMPLES_NEEDED, type Sample } from "../policy/runaway.ts";
import { memoryIn, sessionIn, type View } from "../sessions/view.ts";
import type { Kept, Layout } from "../store/layout.ts";

type Trend = { start: number; samples: Sample[] };

const Warning = z.object({ machine: z.string(), notice: Notice, isIgnored: z.boolean() });
type Warning = z.infer<typeof Warning>;

const idOf = (process: ProcessIdentity) => `runaway ${identityKey(process)}`;

/** Warns of one process that will exhaust the machine's memory or its ptys. It ends nothing. */
export class Guard {
  readonly #warnings: Kept<Warning[]>;
  /** By machine and pid. */
  readonly #trends = new Map<string, Map<number, Trend>>();

  constructor(layout: Layout) {
    this.#warnings = layout.kept("warnings", z.array(Warning), []);
  }

  notices(): Notice[] {
    return this.#warnings.get().flatMap(({ notice, isIgnored }) => (isIgnored ? [] : notice));
  }

  /** Those that still hold by a view, which needs no watch to be running. */
  noticesIn(view: View): Notice[] {
    return this.#stillTrue(view).flatMap(({ notice, isIgnored }) => (isIgnored ? [] : notice));
  }

  ignore(id: string): void {
    this.#warnings.set(
      this.#warnings.get().map((each) => (each.notice.id === id ? { ...each, isIgnored: true } : each)),
    );
  }

  forget(processes: ProcessIdentity[]): void {
    const ids = new Set(processes.map(idOf));
    this.#warnings.set(this.#warnings.get().filter(({ notice }) => !ids.has(notice.id)));
  }

  /** A process that is paused has a notice until it goes on or ends, even if it was never warned of. */
  notePause(view: View, group: Group, row: ProcessRow, paused: boolean): void {
    const old = this.#warnings.get().find(({ notice }) => notice.id === idOf(row))?.notice;
    const unwarned = {
      title: `${programOf(row)} in ${describe(view, group).title}`,
      text: `It is process ${row.pid}.`,
    };
    const notice = runawayNotice(view, group, row, old ?? unwarned, paused);
    const others = this.#warnings.get().filter((each) => each.notice.id !== notice.id);
    const isWorthKeeping = paused || old?.urgent;
    this.#warnings.set(
      isWorthKeeping ? [...others, { machine: view.machine.id, notice, isIgnored: false }] : others,
    );
  }

  /** Drops the warnings that a view shows to be over. */
  review(view: View): void {
    const elsewhere = this.#warnings.get().filter(({ machine }) => machine !== view.machine.id);
    this.#warnings.set([...elsewhere, ...this.#stillTrue(view)]);
  }

  /** Takes in one sample of the watch, and returns the warnings that are new. */
  async sample(machine: Machine, view: View, now: number): Promise<Notice[]> {
    const [{ account }, memory] = [view, memoryIn(view)];
    if (!account.ok || !memory) return [];
    const groups = [...account.groups.values()].filter(isShown);
    const ptys = excessPtys(memory) > 0 ? [await ptyNotice(machine, view, memory, groups)] : [];
    const old = indexBy(this.#stillTrue(view), ({ notice }) => notice.id);
    const before = this.#trends.get(machine.id);
    const trends = new Map<number, Trend>();
    this.#trends.set(machine.id, trends);

    const runaways = groups.flatMap((group) =>
      group.members.flatMap(({ row }): Notice | [] => {
        const earlier = before?.get(row.pid);
        // Swap counts, or a process would seem to stop growing just when memory runs out.
        const sample = { at: now, bytes: (row.memoryBytes ?? 0) + (row.swapBytes ?? 0) };
        const kept = earlier?.start === row.start ? earlier.samples : [];
        const samples = row.memoryBytes === null ? [] : [...kept, sample].slice(-SAMPLES_NEEDED);
        trends.set(row.pid, { start: row.start, samples });

        const standing = old.size > 0 ? old.get(idOf(row)) : undefined;
        const growth = judgeGrowth(samples, memory.availableBytes);
        // After a restart, a warning stands until there are samples enough to judge it by.
        const isUnjudged = !growth && samples.length < SAMPLES_NEEDED;
        if (standing && (standing.notice.runaway?.paused || standing.isIgnored || isUnjudged))
          return standing.notice;
        if (!growth) return [];
        const title = `${programOf(row)} is growing fast in ${describe(view, group).title}`;
        const text = `Process ${row.pid} holds ${formatBytes(sample.bytes)} and grows by ${formatBytes(growth.bytesPerSecond)} a second. Memory would run out in ${formatDuration(growth.leftMs)}.`;
        return runawayNotice(view, group, row, { title, text, urgent: true }, false);
      }),
    );
    const notices = [...runaways, ...ptys];
    const elsewhere = this.#warnings.get().filter((each) => each.machine !== machine.id);
    const warningOf = (notice: Notice) => ({
      machine: machine.id,
      notice,
      isIgnored: old.get(notice.id)?.isIgnored ?? false,
    });
    try {
      this.#warnings.set([...elsewhere, ...notices.map(warningOf)]);
    } catch {
      // They are in memory, and a full disk must not keep a runaway from being paused.
    }
    return notices.filter(({ id }) => !old.has(id));
  }

  #stillTrue(view: View): Warning[] {
    const here = this.#warnings.get().filter(({ machine }) => machine === view.machine.id);
    if (here.length === 0 || !view.account.ok) return here;
    const rows = indexBy(memberRows([...view.account.groups.values()]), idOf);
    return here.filter(({ notice: { id, runaway } }) => {
      if (!runaway) return excessPtys(memoryIn(view)) > 0;
      return runaway.paused ? rows.get(id)?.stopped : rows.has(id);
    });
  }
}

function runawayNotice(
  view: View,
  group: Group,
  row: ProcessRow,
  { title, text, urgent }: Pick<Notice, "title" | "text" | "urgent">,
  paused: boolean,
): Notice {
  const runaway = {
    machine: view.machine.id,
    process: identityOf(row),
    nodeId: describe(view, group).nodeId,
    paused,
    isStray: !group.origin.live,
    pauseTerms: pauseTerms(group, row),
  };
  return { id: idOf(row), title, text, urgent: urgent ?? false, runaway };
}

function describe(view: View, { origin }: Group): { title: string; nodeId: string | null } {
  const session = sessionIn(view, origin.run);
  return {
    title: view.titles.get(origin.run) ?? session?.title ?? origin.name,
    nodeId: session?.nodeId ?? null,
  };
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
  return ptyNoticeOf(machine, memory, culprit);
}

export function ptyNoticeOf(machine: Pick<Machine, "id" | "label">, memory: Memory, culprit = ""): Notice {
  return {
    id: `ptys ${machine.id}`,
    urgent: true,
    title: `${machine.label} is running out of ptys`,
    text: `${memory.ptys?.used} of ${memory.ptys?.limit} are in use, and no terminal can open past that.${culprit}`,
  };
}
