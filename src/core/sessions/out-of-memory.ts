import { z } from "zod";
import { plural } from "../../protocol/format.ts";
import type { RunId } from "../../protocol/names.ts";
import type { Notice } from "../../protocol/notices.ts";
import { readMemoryKills } from "../machine/memory-kills.ts";
import type { EventLog } from "../store/event-log.ts";
import type { Layout, StoredNode } from "../store/layout.ts";
import type { Clock } from "../support/clock.ts";
import { isRunning } from "../tmux/session.ts";
import type { MachineHandle } from "./handle.ts";

const KEY = "out-of-memory";

/** By run: how many of its processes the kernel has killed, and when we learned of the last. */
const Kills = z.record(z.string(), z.object({ count: z.int(), at: z.number(), dismissed: z.boolean() }));
type Kills = z.infer<typeof Kills>;

export const OUT_OF_MEMORY_NOTICE = "out-of-memory";

/** systemd writes to its journal a moment after the pane has died, so a dead pane is asked about for this long. */
const JOURNAL_PATIENCE_MS = 60_000;

/** The sessions in which the kernel has killed a process for memory. */
export class OutOfMemory {
  readonly #layout: Layout;
  readonly #log: EventLog;
  readonly #clock: Clock;
  #kills: Kills;
  /** Since when each has been seen with dead panes. */
  readonly #exitedSince = new Map<string, number>();

  constructor(layout: Layout, log: EventLog, clock: Clock) {
    this.#log = log;
    this.#clock = clock;
    this.#layout = layout;
    this.#kills = Kills.safeParse(JSON.parse(layout.meta(KEY) ?? "{}")).data ?? {};
  }

  happenedTo(run: RunId): boolean {
    return run in this.#kills;
  }

  /** Null once the user has dismissed it. */
  markedAt(run: RunId): number | null {
    const kill = this.#kills[run];
    return kill && !kill.dismissed ? kill.at : null;
  }

  notice(): Notice | null {
    const titles = this.#layout
      .nodes()
      .flatMap((node) => (this.markedAt(node.session.run) ? this.#layout.nameOf(node) : []));
    const [first] = titles;
    if (first === undefined) return null;
    return {
      id: OUT_OF_MEMORY_NOTICE,
      title: `${titles.length > 1 ? plural(titles.length, "session") : `“${first}”`} ran out of memory`,
      text: "The kernel killed a process there, and what that was doing did not finish. The log has each kill.",
      urgent: true,
    };
  }

  dismiss(): void {
    this.#save(Object.entries(this.#kills).map(([run, kill]) => [run, { ...kill, dismissed: true }]));
  }

  /** Marks and logs the kills that are new. Only where systemd gives each session a scope can they be told. */
  async look({ machine, observer, logins }: MachineHandle): Promise<void> {
    if (!logins.kept?.systemd) return;
    const nodes = () => this.#layout.nodesOn(machine.id);
    if (!observer.listings) await observer.list();
    const listed = nodes().filter(({ session }) => observer.sessionOf(session));
    if (listed.length === 0) return;
    const exited = listed.filter(({ session }) => !isRunning(observer.sessionOf(session)));
    const counts = await readMemoryKills(machine, this.#newlyExited(exited, this.#clock.now()));
    for (const { session, title } of nodes()) {
      const count = counts.get(session.run) ?? 0;
      const more = count - (this.#kills[session.run]?.count ?? 0);
      if (more <= 0) continue;
      const kill = { count, at: this.#clock.now(), dismissed: false };
      this.#save([...Object.entries(this.#kills), [session.run, kill]]);
      const reason = `It ran out of memory, and ${more > 1 ? `${more} of its processes were` : "one of its processes was"} killed.`;
      this.#log.add({ ...session, action: "out-of-memory", title, by: "the kernel", reason, bytes: null });
    }
  }

  #newlyExited(exited: StoredNode[], now: number): RunId[] {
    return exited.flatMap(({ session: { run } }) => {
      const since = this.#exitedSince.get(run) ?? now;
      this.#exitedSince.set(run, since);
      return now - since < JOURNAL_PATIENCE_MS ? run : [];
    });
  }

  #save(entries: [string, Kills[string]][]): void {
    const runs = new Set<string>(this.#layout.nodes().map(({ session }) => session.run));
    this.#kills = Object.fromEntries(entries.filter(([run]) => runs.has(run)));
    this.#layout.setMeta(KEY, JSON.stringify(this.#kills));
  }
}
