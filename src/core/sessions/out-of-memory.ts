import { z } from "zod";
import { plural } from "../../protocol/format.ts";
import type { Notice } from "../../protocol/notices.ts";
import { readMemoryKills } from "../machine/memory-kills.ts";
import { isRunning } from "../machine/snapshot.ts";
import type { Layout, StoredNode } from "../store/layout.ts";
import type { Core } from "../supervisor/core.ts";
import { keptLogins } from "./kept-logins.ts";
import type { MachineHandle } from "./machines.ts";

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
  #kills: Kills;
  /** Since when each has been seen with dead panes. */
  readonly #exitedSince = new Map<string, number>();

  constructor(layout: Layout) {
    this.#layout = layout;
    this.#kills = Kills.safeParse(JSON.parse(layout.meta(KEY) ?? "{}")).data ?? {};
  }

  happenedTo(life: string): boolean {
    return life in this.#kills;
  }

  /** Null once the user has dismissed it. */
  markedAt(life: string): number | null {
    const kill = this.#kills[life];
    return kill && !kill.dismissed ? kill.at : null;
  }

  notice(): Notice | null {
    const titles = this.#layout
      .nodes()
      .flatMap(({ session, title }) => (this.markedAt(session.life) ? title : []));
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
    this.#save(Object.entries(this.#kills).map(([life, kill]) => [life, { ...kill, dismissed: true }]));
  }

  /** Marks and logs the kills that are new. Only where systemd gives each session a scope can they be told. */
  async look(core: Core, handle: MachineHandle): Promise<void> {
    if (core.role === "read-only" || !keptLogins(core, handle)?.systemd) return;
    const nodes = () => core.layout.nodes().filter(({ session }) => session.machine === handle.machine.id);
    if (!handle.observer.listings) await handle.observer.list();
    const listed = nodes().filter((node) => core.states.sessionOf(node));
    if (listed.length === 0) return;
    const exited = listed.filter((node) => !isRunning(core.states.sessionOf(node)));
    const counts = await readMemoryKills(handle.machine, this.#newlyExited(exited, core.clock.now()));
    for (const { session, title } of nodes()) {
      const count = counts.get(session.life) ?? 0;
      const more = count - (this.#kills[session.life]?.count ?? 0);
      if (more <= 0) continue;
      const kill = { count, at: core.clock.now(), dismissed: false };
      this.#save([...Object.entries(this.#kills), [session.life, kill]]);
      const reason = `It ran out of memory, and ${more > 1 ? `${more} of its processes were` : "one of its processes was"} killed.`;
      core.log.add({ ...session, action: "out-of-memory", title, by: "the kernel", reason, bytes: null });
    }
  }

  #newlyExited(exited: StoredNode[], now: number): string[] {
    return exited.flatMap(({ session: { life } }) => {
      const since = this.#exitedSince.get(life) ?? now;
      this.#exitedSince.set(life, since);
      return now - since < JOURNAL_PATIENCE_MS ? life : [];
    });
  }

  #save(entries: [string, Kills[string]][]): void {
    const lives = new Set(this.#layout.nodes().map(({ session }) => session.life));
    this.#kills = Object.fromEntries(entries.filter(([life]) => lives.has(life)));
    this.#layout.setMeta(KEY, JSON.stringify(this.#kills));
  }
}

/** For an answer that is worth giving even if this look fails. */
export const lookForMemoryKills = (core: Core, handle: MachineHandle): Promise<void> =>
  core.outOfMemory.look(core, handle).catch((error) => core.report("looking for kills for memory", error));
