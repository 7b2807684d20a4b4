import type { SessionRef } from "../../protocol/names.ts";
import type { Notice } from "../../protocol/notices.ts";
import { reasonOf } from "../../protocol/reply.ts";
import type { SessionStatus } from "../../protocol/status.ts";
import type { Digests } from "../lifecycle/tasks/digests.ts";
import type { Attention } from "../sessions/attention.ts";
import type { Fleet } from "../sessions/handle.ts";
import type { Statuses } from "../sessions/statuses.ts";
import type { Store } from "../store/store.ts";
import { Announcer } from "../support/announcer.ts";
import type { Clock } from "../support/clock.ts";
import { outputOf } from "../support/programs.ts";

type Parts = Pick<Store, "settings" | "layout" | "tabs" | "isOpen"> & {
  machines: Fleet;
  attention: Attention;
  statuses: Statuses;
  digests: Digests;
  clock: Clock;
};

type Kind = NonNullable<SessionStatus["unread"]>["kind"];
type Pending = { ref: SessionRef; nodeId: string | null; kind: Kind; at: number };

const LIMIT_MS = 10_000;
/** So many runs may follow one another. After that there is one for each interval, with all that has gathered. */
const BURST = 5;
const INTERVAL_MS = 30_000;
/** The reply is on disk by then. */
const SETTLE_MS = 1000;

/** The most urgent first. */
const WORDS: Record<Kind, string> = {
  "needs-you": "needs you",
  crashed: "crashed",
  finished: "finished",
  alert: "wants your attention",
};
const urgencyOf = ({ kind }: Pending) => Object.keys(WORDS).indexOf(kind);

/** Runs `notify.command` for what gets an unread mark. */
export class Notifier {
  readonly changed = new Announcer();
  readonly #parts: Parts;
  #pending: Pending[] = [];
  #isDue = false;
  #cancel = () => {};
  /** When the runs so far will have been paid for, at one an interval. */
  #paidUpAt = 0;
  #failure: string | null = null;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  start(): void {
    const { attention, settings, layout, tabs } = this.#parts;
    attention.marked.listen(({ ref, kind, at }) => {
      const { id: nodeId = null, projectId = null } = layout.nodeOf(ref) ?? {};
      if (!settings.values["notify.command"] || tabs.isMuted(projectId)) return;
      const isRepeat = (other: Pending) => other.ref.run === ref.run && other.kind === kind;
      this.#pending = [...this.#pending.filter((other) => !isRepeat(other)), { ref, nodeId, kind, at }];
      this.#schedule();
    });
  }

  stop(): void {
    this.#cancel();
  }

  notice(): Notice | null {
    const text = this.#parts.settings.values["notify.command"] && this.#failure;
    return text ? { id: "notify", title: "The command for notifications failed", text } : null;
  }

  #schedule(): void {
    const { clock, isOpen } = this.#parts;
    if (this.#isDue || this.#pending.length === 0) return;
    this.#isDue = true;
    const restMs = this.#paidUpAt - (BURST - 1) * INTERVAL_MS - clock.now();
    this.#cancel = clock.after(Math.min(INTERVAL_MS, Math.max(SETTLE_MS, restMs)), async () => {
      await this.#run().catch((error) => {
        this.#failure = reasonOf(error);
      });
      this.changed.announce();
      this.#isDue = false;
      if (isOpen()) this.#schedule();
    });
  }

  async #run(): Promise<void> {
    const { settings, machines, clock } = this.#parts;
    const command = settings.values["notify.command"];
    const pending = this.#pending.splice(0).sort((a, b) => urgencyOf(a) - urgencyOf(b));
    const events = [];
    for (const each of pending) events.push(...(await this.#eventsOf(each)));
    const [first, ...more] = events;
    if (!command || !first) return;
    this.#paidUpAt = Math.max(this.#paidUpAt, clock.now()) + INTERVAL_MS;
    const text = more.length > 0 ? `${first.text} (and ${more.length} more)` : first.text;
    const input = `${JSON.stringify({ ...first, text, more })}\n`;
    const argv = typeof command === "string" ? ["/bin/sh", "-c", command] : command;
    outputOf("It", await machines.local.machine.run(argv, { timeoutMs: LIMIT_MS, input }));
    this.#failure = null;
  }

  /** None if it has been seen or answered meanwhile. */
  async #eventsOf({ ref, nodeId, kind, at }: Pending) {
    const { machines, statuses, digests, layout } = this.#parts;
    const handle = machines.get(ref.machine);
    if (nodeId) await digests.settled(handle, nodeId);
    const status = statuses
      .on(handle)
      .find((each) => (nodeId ? each.nodeId === nodeId : each.ref.run === ref.run));
    if (status?.unread?.kind !== kind) return [];
    const { name, title, task, project, machine, branch, gist } = status;
    const [question, reply] = [kind === "needs-you" ? gist : null, kind === "finished" ? gist : null];
    const detail = question ?? reply ?? status.unread.text;
    const place = status.projectId ? layout.nameOfProject(status.projectId) : project;
    const text = `${title ?? name}${place ? ` (${place})` : ""} ${WORDS[kind]}${detail ? `: ${detail}` : "."}`;
    return [{ event: kind, at, name, title, task, project, machine, branch, question, reply, text }];
  }
}
